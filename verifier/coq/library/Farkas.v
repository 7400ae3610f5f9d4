(** Linear facts about a point, and what weighted sums of them imply. *)
From Coq Require Import Lra NArith.
From Verifier Require Import Definitions Vectors.

Inductive sense := at_least | above | exactly.
Record linear_fact := Fact { sense_of : sense; normal : list R; level : R }.
Definition satisfied (v : list R) (f : linear_fact) : Prop :=
  match sense_of f with
  | at_least => level f <= dot (normal f) v
  | above => level f < dot (normal f) v
  | exactly => dot (normal f) v = level f
  end.

(** A fact, by its place in a list, and the number that multiplies it. *)
Record multiple := By { place : N; factor : R }.

Fixpoint summed (facts : list linear_fact) (ms : list multiple) : linear_fact :=
  match ms with
  | [] => Fact at_least [] 0
  | m :: rest =>
    let f := nth (N.to_nat (place m)) facts (Fact at_least [] 0) in let g := summed facts rest in
    Fact (match sense_of f with above => above | _ => sense_of g end)
         (add (scale (factor m) (normal f)) (normal g)) (factor m * level f + level g)
  end.
Definition have_their_signs (facts : list linear_fact) : list multiple -> Prop :=
  each (fun m => match sense_of (nth (N.to_nat (place m)) facts (Fact at_least [] 0)) with
                 | at_least => 0 <= factor m | above => 0 < factor m | exactly => True end).

Lemma summed_satisfied v facts ms : each (satisfied v) facts -> have_their_signs facts ms ->
  satisfied v (summed facts ms) /\ sense_of (summed facts ms) <> exactly.
Proof.
  intros F. induction ms as [|m ms IH]; [unfold satisfied; simpl; split; [lra|easy]|].
  intros [S [G N]%IH]. cbn [summed]. set (f := nth _ facts _) in *.
  assert (K : satisfied v f).
  { destruct (nth_in_or_default (N.to_nat (place m)) facts (Fact at_least [] 0)) as [I|E].
    - now apply (proj1 (each_in _ _) F).
    - unfold f. rewrite E. unfold satisfied. simpl. lra. }
  unfold satisfied in *. cbn [sense_of normal level]. rewrite dot_add, dot_scale.
  destruct (sense_of f), (sense_of (summed facts ms)); try easy; (split; [nra|easy]).
Qed.

(** The sum shows that row . v is at least, or is above, the bound. *)
Definition shows n facts ms (strictly : bool) (row : list R) (bound : R) : Prop :=
  let g := summed facts ms in
  have_their_signs facts ms /\ agree n (normal g) row /\
  match strictly, sense_of g with true, above | false, _ => bound <= level g | _, _ =>
    bound < level g end.

Theorem farkas v facts ms strictly row bound :
  each (satisfied v) facts -> shows (length v) facts ms strictly row bound ->
  if strictly then bound < dot row v else bound <= dot row v.
Proof.
  intros F (S & A%agree_dot & B). destruct (summed_satisfied v facts ms F S) as [G _].
  unfold satisfied in G. destruct strictly, (sense_of _); lra.
Qed.

Definition brackets n facts (lower upper : list multiple) row (low high : R) : Prop :=
  shows n facts lower false row low /\ shows n facts upper false (scale (-1) row) (- high).
Lemma bracketed v facts lower upper row low high : each (satisfied v) facts ->
  brackets (length v) facts lower upper row low high -> low <= dot row v <= high.
Proof. intros F [L%(farkas v) H%(farkas v)]; try easy. rewrite dot_scale in H. lra. Qed.

(** * Errors over a polyhedron *)

Inductive side := Open | Wrong (ms : list multiple) | Right (ms : list multiple).
(** A branch puts a fact on an atom's margin before the others: at most 0, and then above 0. *)
Inductive branches :=
| Count (sides : list side) | Empty (ms : list multiple) | Branch (atom : N) (erring correct :
  branches).

Definition is_on n facts a (s : side) : Prop :=
  match s with
  | Open => True
  | Wrong ms => shows n facts ms false (scale (-1) (row_of a)) 0
  | Right ms => shows n facts ms true (row_of a) 0
  end.
Definition counts (from_above : bool) (s : side) : R :=
  match s, from_above with Wrong _, _ | Open, true => 1 | _, _ => 0 end.
Definition is_beyond (from_above : bool) (x bound : R) : Prop :=
  if from_above then x <= bound else bound <= x.

Fixpoint bounds_error n D from_above bound facts (tree : branches) : Prop :=
  match tree with
  | Count sides =>
    length sides = length D /\
    each (fun '(a, s) => 0 <= mass a /\ is_on n facts a s) (combine D sides) /\
    is_beyond from_above (sum (fun '(a, s) => mass a * counts from_above s) (combine D sides)) bound
  | Empty ms => shows n facts ms true [] 0
  | Branch k erring correct =>
    let row := row_of (nth (N.to_nat k) D (Atom [] 0 0)) in
    bounds_error n D from_above bound (facts ++ [Fact at_least (scale (-1) row) 0]) erring /\
    bounds_error n D from_above bound (facts ++ [Fact above row 0]) correct
  end.

Lemma error_bounded v D from_above bound tree : forall facts, each (satisfied v) facts ->
  bounds_error (length v) D from_above bound facts tree -> is_beyond from_above (error D v) bound.
Proof.
  induction tree as [sides|ms|k erring W correct K]; intros facts F; cbn [bounds_error].
  - intros (L & On & B).
    enough (is_beyond from_above (error D v)
        (sum (fun '(a, s) => mass a * counts from_above s) (combine D sides)))
      by (destruct from_above; simpl in *; lra).
    clear B. unfold error, mean. revert sides L On.
    induction D as [|a D IH]; intros [|s sides]; try easy; [destruct from_above; simpl; lra|].
    intros [= L] [[M S] On]. specialize (IH _ L On). cbn [combine sum]. rewrite margin_is_level.
    destruct s; try apply (farkas v) in S; try easy; rewrite ?dot_scale in S;
      destruct from_above, (Rle_dec (dot (row_of a) v) 0); cbn [is_beyond counts] in *; lra.
  - intros S%(farkas v); [simpl in S; lra|easy].
  - set (row := row_of _). intros [A B].
    destruct (Rle_dec (dot row v) 0); [apply W in A|apply K in B]; try easy;
      apply each_app; repeat split; try easy; unfold satisfied; cbn [sense_of normal level];
        rewrite ?dot_scale; lra.
Qed.
