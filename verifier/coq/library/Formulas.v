(** Deciding a formula on a cell by computation. *)
From Coq Require Import QArith Lra Bool Classical.
From Verifier Require Import Definitions Polynomials Signs Fractions Enclosures.

(** The cell speaks of the named values. Of an enclosed one, only two ends are known. *)
Inductive expression :=
| Integer (z : Z) | Named (j : nat) | Enclosed (j : nat)
| Plus (a b : expression) | Minus (a b : expression) | Opposite (a : expression)
| Times (a b : expression) | Over (a b : expression) | Inverse (a : expression)
| Power (a : expression) (k : nat)
| Greater (a b : expression) | Lesser (a b : expression) | Magnitude (a : expression)
| IfAtMost (a b yes no : expression) | IfBelow (a b yes no : expression).

Inductive relation := Below | AtMost | Equal | AtLeast | Above.

Inductive formula :=
| Truth | Falsity | SameCount (m n : nat) | Compare (r : relation) (a b : expression)
| Not (f : formula) | Both (f g : formula) | Either (f g : formula) | Implies (f g : formula).

Section Meaning.
Variables xs us : list R.

Fixpoint value (e : expression) : R :=
  match e with
  | Integer z => IZR z | Named j => nth j xs 0 | Enclosed j => nth j us 0
  | Plus a b => value a + value b | Minus a b => value a - value b | Opposite a => - value a
  | Times a b => value a * value b | Over a b => value a / value b | Inverse a => / value a
  | Power a k => value a ^ k
  | Greater a b => Rmax (value a) (value b) | Lesser a b => Rmin (value a) (value b)
  | Magnitude a => Rabs (value a)
  | IfAtMost a b yes no => if Rle_dec (value a) (value b) then value yes else value no
  | IfBelow a b yes no => if Rlt_dec (value a) (value b) then value yes else value no
  end.

Definition related (r : relation) (x y : R) : Prop :=
  match r with Below => x < y | AtMost => x <= y | Equal => x = y | AtLeast => x >= y | Above =>
    x > y end.

Fixpoint holds (f : formula) : Prop :=
  match f with
  | Truth => True | Falsity => False | SameCount m n => m = n
  | Compare r a b => related r (value a) (value b)
  | Not g => ~ holds g | Both g h => holds g /\ holds h
  | Either g h => holds g \/ holds h | Implies g h => holds g -> holds h
  end.
End Meaning.

(** The signs of x - y at which the relation is true or, without `truth`, false. *)
Definition signs_for (truth : bool) (r : relation) : signs :=
  let (t, f) := (truth, negb truth) in
  match r with
  | Below => Signs t f f | AtMost => Signs t t f | Equal => Signs f t f
  | AtLeast => Signs f t t | Above => Signs f f t
  end.
Definition is (truth : bool) (P : Prop) : Prop := if truth then P else ~ P.

Lemma signs_for_allows truth r x y :
  is truth (related r x y) <-> allows (signs_for truth r) (x - y).
Proof.
  assert (false = true <-> False) as F by easy. assert (true = true <-> True) as T by easy.
  unfold allows. destruct truth, r; simpl; rewrite ?F, ?T; lra.
Qed.

Definition included (s t : signs) : bool :=
  implb (negative s) (negative t) && implb (zero s) (zero t) && implb (positive s) (positive t).
Lemma included_allows s t x : included s t = true -> allows s x -> allows t x.
Proof.
  unfold included, allows. intros [[N Z]%andb_prop P]%andb_prop [[? E]|[[? E]|[? E]]];
    rewrite E in *; auto.
Qed.

Section Deciding.
Variables (C : cell) (known : list (option enclosure)).

Definition both (x y : option enclosure) (f : enclosure -> enclosure -> option enclosure) :=
  bind x (fun E => bind y (f E)).
Definition difference x y := both x y (fun E F => Some (plus C E (opposite F))).
Definition surely (truth : bool) r (x : option enclosure) : bool :=
  match x with Some E => included (signs_within C E) (signs_for truth r) | None => false end.
Definition whole (z : Z) := Exactly (constant (inject_Z z), []).
Fixpoint power (E : enclosure) (k : nat) : option enclosure :=
  match k with O => Some (whole 1) | S k' => bind (power E k') (times C E) end.

(** An atom of mass 0 counts for nothing, even where the cell leaves its loss or its error open. *)
Definition if_nought (x : option enclosure) : option enclosure :=
  if surely true Equal (difference x (Some (whole 0))) then Some (whole 0) else None.

Definition or_else (x : option enclosure) (other : unit -> option enclosure) :=
  match x with Some _ => x | None => other tt end.

(** Then its value does not rest on Coq's convention for a division by 0. *)
Definition has_no_zero_divisor (enclose : expression -> option enclosure) : expression -> bool :=
  fix go e :=
    match e with
    | Integer _ | Named _ | Enclosed _ => true
    | Opposite a | Power a _ | Magnitude a => go a
    | Inverse a => surely false Equal (enclose a)
    | Over a b => go a && surely false Equal (enclose b)
    | Plus a b | Minus a b | Times a b | Greater a b | Lesser a b => go a && go b
    | IfAtMost a b c d | IfBelow a b c d => go a && go b && go c && go d
    end.

Fixpoint enclose (e : expression) : option enclosure :=
  let choose r a b yes no :=
    let x := difference (enclose a) (enclose b) in
    if surely true r x then enclose yes else if surely false r x then enclose no
    else bind x (fun _ => bind (if_nought (enclose yes)) (fun _ => if_nought (enclose no))) in
  match e with
  | Integer z => Some (whole z)
  | Named j => Some (Exactly (variable j, []))
  | Enclosed j => nth j known None
  | Plus a b => both (enclose a) (enclose b) (fun E F => Some (plus C E F))
  | Minus a b => difference (enclose a) (enclose b)
  | Opposite a => bind (enclose a) (fun E => Some (opposite E))
  | Times a b =>
    let x := enclose a in
    or_else (both x (enclose b) (times C))
            (fun _ => if has_no_zero_divisor enclose b then if_nought x else None)
  | Over a b => both (enclose a) (bind (enclose b) (inverse C)) (times C)
  | Inverse a => bind (enclose a) (inverse C)
  | Power a k => bind (enclose a) (fun E => power E k)
  | Greater a b => both (enclose a) (enclose b) (greater C)
  | Lesser a b => both (enclose a) (enclose b) (lesser C)
  | Magnitude a => bind (enclose a) (fun E => greater C E (opposite E))
  | IfAtMost a b yes no => choose AtMost a b yes no
  | IfBelow a b yes no => choose Below a b yes no
  end.

(** Whether the formula surely has this truth value. `if` evaluates no more than it needs. *)
Fixpoint decide (truth : bool) (f : formula) : bool :=
  let join (all : bool) s g h :=
    if decide s g then if all then decide truth h else true
    else if all then false else decide truth h in
  match f with
  | Truth => truth
  | Falsity => negb truth
  | SameCount m n => eqb (m =? n)%nat truth
  | Compare r a b => surely truth r (difference (enclose a) (enclose b))
  | Not g => decide (negb truth) g
  | Both g h => join truth truth g h
  | Either g h => join (negb truth) truth g h
  | Implies g h => join (negb truth) (negb truth) g h
  end.

Variables xs us : list R.
Hypothesis inside : in_cell xs C.
Hypothesis enclosed : forall j, yields (encloses xs (nth j us 0)) (nth j known None).
Notation sound r := (yields (encloses xs r)).

Lemma both_sound r s t x y f : sound r x -> sound s y ->
  (forall E F, encloses xs r E -> encloses xs s F -> sound t (f E F)) -> sound t (both x y f).
Proof. destruct x, y; simpl; auto. Qed.

Lemma difference_sound r s x y : sound r x -> sound s y -> sound (r - s) (difference x y).
Proof.
  intros X Y. apply (both_sound _ _ _ _ _ _ X Y). intros.
  now apply plus_encloses, opposite_encloses.
Qed.

Lemma surely_sound truth r x y z :
  sound (x - y) z -> surely truth r z = true -> is truth (related r x y).
Proof.
  destruct z; [|easy]. intros E I. eapply signs_for_allows, included_allows; [exact I|].
  now apply (signs_within_allows C xs).
Qed.

Lemma whole_encloses z : encloses xs (IZR z) (whole z).
Proof. rewrite <- (constant_at xs). apply whole_denotes. Qed.

Lemma if_nought_sound r x : sound r x -> yields (fun E => r = 0 /\ E = whole 0) (if_nought x).
Proof.
  intros H. unfold if_nought. destruct (surely _ _ _) eqn:S; [|easy]. split; [|easy].
  exact (surely_sound true Equal r 0 _ (difference_sound r 0 x (Some _) H (whole_encloses 0)) S).
Qed.

Lemma either_nought r s x y (z : option enclosure) t : sound r x -> sound s y -> t = r \/ t = s ->
  sound t (bind z (fun _ => bind (if_nought x) (fun _ => if_nought y))).
Proof.
  intros Hr%if_nought_sound Hs%if_nought_sound T. destruct z; [|easy]. cbn [bind].
  destruct (if_nought x); [|easy]. cbn [bind]. destruct (if_nought y); [|easy].
  destruct Hr as [-> _], Hs as [-> ->], T as [-> | ->]; apply whole_encloses.
Qed.

Lemma enclose_sound e : sound (value xs us e) (enclose e).
Proof.
  induction e; cbn [value enclose].
  - apply whole_encloses.
  - rewrite <- variable_at. apply whole_denotes.
  - apply enclosed.
  - apply (both_sound _ _ _ _ _ _ IHe1 IHe2). intros. now apply plus_encloses.
  - now apply difference_sound.
  - apply (yields_bind _ _ _ _ IHe), opposite_encloses.
  - assert (T : sound (value xs us e1 * value xs us e2) (both (enclose e1) (enclose e2) (times C)))
      by (apply (both_sound _ _ _ _ _ _ IHe1 IHe2); intros; now apply times_encloses).
    cbv zeta. destruct (both _ _ _); [exact T|]. cbn [or_else].
    destruct (has_no_zero_divisor _ e2); [|easy]. apply if_nought_sound in IHe1.
    destruct (if_nought _); [|easy]. destruct IHe1 as [-> ->]. rewrite Rmult_0_l.
    apply whole_encloses.
  - apply (both_sound _ (/ value xs us e2) _ _ _ _ IHe1); [|intros; now apply times_encloses].
    apply (yields_bind _ _ _ _ IHe2). intros. now apply inverse_encloses.
  - apply (yields_bind _ _ _ _ IHe). intros. now apply inverse_encloses.
  - apply (yields_bind _ _ _ _ IHe). intros E H. induction k as [|k IH]; [apply whole_encloses|].
    apply (yields_bind _ _ _ _ IH). intros. now apply times_encloses.
  - apply (both_sound _ _ _ _ _ _ IHe1 IHe2). intros. now apply greater_encloses.
  - apply (both_sound _ _ _ _ _ _ IHe1 IHe2). intros. now apply lesser_encloses.
  - apply (yields_bind _ _ _ _ IHe). intros E H. set (x := value xs us e) in *.
    replace (Rabs x) with (Rmax x (- x))
      by (unfold Rabs, Rmax; destruct (Rcase_abs _), (Rle_dec _ _); lra).
    now apply greater_encloses, opposite_encloses.
  - pose proof (fun t => surely_sound t AtMost _ _ _ (difference_sound _ _ _ _ IHe1 IHe2)) as S.
    destruct (surely true _ _) eqn:T;
      [apply S in T|destruct (surely false _ _) eqn:F;
                    [apply S in F|apply (either_nought _ _ _ _ _ _ IHe3 IHe4)]];
      destruct (Rle_dec _ _); (easy || auto).
  - pose proof (fun t => surely_sound t Below _ _ _ (difference_sound _ _ _ _ IHe1 IHe2)) as S.
    destruct (surely true _ _) eqn:T;
      [apply S in T|destruct (surely false _ _) eqn:F;
                    [apply S in F|apply (either_nought _ _ _ _ _ _ IHe3 IHe4)]];
      destruct (Rlt_dec _ _); (easy || auto).
Qed.

Lemma decide_sound f : forall truth, decide truth f = true -> is truth (holds xs us f).
Proof.
  induction f as [| |m n|r a b|g G|g G h H|g G h H|g G h H]; intros truth; cbn [decide holds].
  1, 2: destruct truth; simpl; intuition congruence.
  1: now destruct (Nat.eqb_spec m n), truth.
  1: apply surely_sound, difference_sound; apply enclose_sound.
  1: intros K%G; destruct truth; simpl in *; tauto.
  all: pose proof (G true); pose proof (G false); specialize (H truth); clear G.
  all: destruct truth; simpl in *; destruct (decide true g), (decide false g); intuition congruence.
Qed.
End Deciding.

(** * From facts to a cell *)

Fixpoint assuming (truth : bool) (f : formula) (C : cell) : cell :=
  match f, truth with
  | Compare r a b, _ =>
    match enclose C [] (Minus a b) with
    | Some (Exactly x) => narrowed C x (signs_for truth r)
    | _ => C
    end
  | Not g, _ => assuming (negb truth) g C
  | Both g h, true => assuming true h (assuming true g C)
  | _, _ => C
  end.
Lemma nothing_enclosed xs us j : yields (encloses xs (nth j us 0)) (nth j [] None).
Proof. now destruct j. Qed.

Lemma assuming_in_cell xs f : forall truth C,
  in_cell xs C -> is truth (holds xs [] f) -> in_cell xs (assuming truth f C).
Proof.
  induction f as [| | |r a b|g G|g G h H| |]; intros truth C I T; cbn [assuming]; try exact I.
  - pose proof (enclose_sound C [] xs [] I (nothing_enclosed xs []) (Minus a b)) as E.
    destruct (enclose C [] _) as [[x|]|]; try exact I.
    apply (narrowed_in_cell _ _ _ _ _ I E), signs_for_allows, T.
  - apply G; [exact I|]. destruct truth; [exact T|now apply NNPP].
  - destruct truth; [|exact I]. apply H; [apply G|]; easy || apply T.
Qed.

(** The values xs make each of the facts true. *)
Definition on_cell (xs : list R) (facts : list formula) : Prop := each (holds xs []) facts.
Definition cell_of : list formula -> cell := fold_right (assuming true) [].
Lemma cell_of_in_cell xs facts : on_cell xs facts -> in_cell xs (cell_of facts).
Proof.
  induction facts as [|f fs IH]; [easy|]. intros [H K].
  apply assuming_in_cell; [now apply IH|exact H].
Qed.

Fixpoint in_ranges (xs us : list R) (ranges : list (expression * expression)) : Prop :=
  match us, ranges with
  | u :: us', (a, b) :: rest => value xs [] a <= u <= value xs [] b /\ in_ranges xs us' rest
  | _, [] => True
  | _, _ => False
  end.
Definition range_on C (range : expression * expression) : option enclosure :=
  both (enclose C [] (fst range)) (enclose C [] (snd range))
      (fun E F => Some (between C (lower E) (upper F))).

Definition settles facts ranges (f : formula) : bool :=
  let C := cell_of facts in decide C (map (range_on C) ranges) true f.

Theorem settled xs us facts ranges f :
  on_cell xs facts -> in_ranges xs us ranges -> settles facts ranges f = true -> holds xs us f.
Proof.
  intros I%cell_of_in_cell U. apply (decide_sound _ _ xs us I) with (truth := true).
  pose proof (enclose_sound _ [] xs [] I (nothing_enclosed xs [])) as E. revert us U.
  induction ranges as [|[a b] rest IH]; intros [|u us] U [|j]; try easy;
    [|exact (IH us (proj2 U) j)].
  apply (both_sound xs _ _ _ _ _ _ (E a) (E b)). destruct U as [U _].
  intros ? ? (x & ? & X & _ & ?)%ends (? & y & _ & Y & ?)%ends.
  apply (between_encloses _ _ I _ _ _ _ _ X Y). simpl. lra.
Qed.

(** * Covering a range by cells *)

Lemma by_split xs facts f (G : Prop) :
  on_cell xs facts -> (on_cell xs (Not f :: facts) -> G) -> (on_cell xs (f :: facts) -> G) -> G.
Proof. intros I No Yes. destruct (classic (holds xs [] f)); [apply Yes|apply No]; now split. Qed.

(** No term is negative, one is positive, and they sum to 0. *)
Definition absurdity (terms : list expression) : formula :=
  let nought := Integer 0 in
  Both (fold_right (fun t => Both (Compare AtLeast t nought)) Truth terms)
 (Both (fold_right (fun t => Either (Compare Above t nought)) Falsity terms)
       (Compare Equal (fold_right Plus nought terms) nought)).
Theorem sign_certificate xs terms : ~ holds xs [] (absurdity terms).
Proof.
  intros (All & Some & Total). simpl in Total. revert Total.
  enough (forall s, s = value xs [] (fold_right Plus (Integer 0) terms) -> 0 <= s /\
    (holds xs [] (fold_right (fun t => Either (Compare Above t (Integer 0))) Falsity terms) ->
      0 < s)) as K.
  { destruct (K _ eq_refl) as [_ P]. specialize (P Some). lra. }
  clear Some. induction terms as [|t terms IH]; simpl in *; intros s ->; [lra|].
  destruct All as [T All]. destruct (IH All _ eq_refl) as [N P]. split; [lra|]. intros [|K%P]; lra.
Qed.
