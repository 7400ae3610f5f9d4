(** Interval arithmetic whose ends are rational functions. None means that the cell leaves it open.
    *)
From Coq Require Import Lra Bool.
From Verifier Require Import Definitions Polynomials Signs Fractions.

Inductive enclosure := Exactly (x : fraction) | Between (low high : fraction).
Definition lower E := match E with Exactly x | Between x _ => x end.
Definition upper E := match E with Exactly x | Between _ x => x end.

Definition bind {A B} (x : option A) (f : A -> option B) : option B :=
  match x with Some a => f a | None => None end.

(** Whatever x holds has the property. *)
Definition yields {A} (P : A -> Prop) (x : option A) : Prop :=
  match x with Some a => P a | None => True end.
Lemma yields_bind {A B} (P : A -> Prop) (Q : B -> Prop) x f :
  yields P x -> (forall a, P a -> yields Q (f a)) -> yields Q (bind x f).
Proof. destruct x; simpl; auto. Qed.

Lemma not_negative s x : allows s x -> negative s = false -> 0 <= x.
Proof. intros [[_ ->]|[[? _]|[? _]]]; [easy|lra|lra]. Qed.
Lemma not_positive s x : allows s x -> positive s = false -> x <= 0.
Proof. intros [[? _]|[[? _]|[_ ->]]]; [lra|lra|easy]. Qed.
Lemma not_zero s x : allows s x -> zero s = false -> x <> 0.
Proof. intros [[? _]|[[_ ->]|[? _]]]; [lra|easy|lra]. Qed.

Section OnACell.
Variable C : cell.

Definition between (low high : fraction) : enclosure :=
  if vanishes (frac_signs C (frac_minus high low)) then Exactly low else Between low high.

Definition opposite E :=
  match E with
  | Exactly x => Exactly (frac_opposite x)
  | Between a b => Between (frac_opposite b) (frac_opposite a)
  end.

Definition plus E F :=
  match E, F with
  | Exactly x, Exactly y => Exactly (frac_plus x y)
  | _, _ => between (frac_plus (lower E) (lower F)) (frac_plus (upper E) (upper F))
  end.

(** The first of the two where they tie, as in the certificate. *)
Definition frac_greater (x y : fraction) : option fraction :=
  let s := frac_signs C (frac_minus x y) in
  if negative s then if positive s then None else Some y else Some x.

Definition greater E F : option enclosure :=
  match E, F with
  | Exactly x, Exactly y => option_map Exactly (frac_greater x y)
  | _, _ => bind (frac_greater (lower E) (lower F)) (fun a =>
            bind (frac_greater (upper E) (upper F)) (fun b => Some (between a b)))
  end.
Definition lesser E F := bind (greater (opposite E) (opposite F)) (fun G => Some (opposite G)).

Definition scaled (c : fraction) E : option enclosure :=
  match E with
  | Exactly x => Some (Exactly (frac_times c x))
  | Between a b =>
    let s := frac_signs C c in
    if negative s then if positive s then None else Some (between (frac_times c b) (frac_times c a))
    else Some (between (frac_times c a) (frac_times c b))
  end.

Definition times E F : option enclosure :=
  match E, F with
  | Exactly c, _ => scaled c F
  | _, Exactly c => scaled c E
  | Between a b, _ =>
    bind (scaled a F) (fun G => bind (scaled b F) (fun H =>
    bind (lesser G H) (fun least => bind (greater G H) (fun most =>
    Some (between (lower least) (upper most))))))
  end.

Definition signs_within E : signs :=
  match E with
  | Exactly x => frac_signs C x
  | Between a b =>
    let s := frac_signs C a in let t := frac_signs C b in
    Signs (negative s) ((negative s || zero s) && (positive t || zero t)) (positive t)
  end.

Definition inverse E : option enclosure :=
  match E with
  | Exactly x => option_map Exactly (frac_inverse C x)
  | Between a b =>
    if zero (signs_within E) then None else
    bind (frac_inverse C b) (fun b' => bind (frac_inverse C a) (fun a' => Some (Between b' a')))
  end.

Variable xs : list R.
Hypothesis inside : in_cell xs C.

Definition has_ends (low high : fraction) (r : R) : Prop :=
  exists a b, denotes xs low a /\ denotes xs high b /\ a <= r <= b.
Definition encloses (r : R) E : Prop :=
  match E with Exactly x => denotes xs x r | Between low high => has_ends low high r end.

Lemma ends r E : encloses r E -> has_ends (lower E) (upper E) r.
Proof. destruct E; simpl; [exists r, r; repeat (split; [easy|]); lra|easy]. Qed.

Let sign x r := frac_signs_allows xs C x r inside.
Hint Resolve frac_plus_denotes frac_times_denotes frac_opposite_denotes frac_minus_denotes : core.

Lemma between_encloses low high a b r :
  denotes xs low a -> denotes xs high b -> a <= r <= b -> encloses r (between low high).
Proof.
  intros A B H. unfold between. destruct (vanishes _) eqn:V; [|now exists a, b].
  apply (vanishes_sound _ (b - a)) in V; [|auto]. now replace r with a by lra.
Qed.

Lemma opposite_encloses r E : encloses r E -> encloses (- r) (opposite E).
Proof.
  destruct E; simpl; [auto|]. intros (a & b & A & B & H).
  exists (- b), (- a). repeat (split; [now auto|]). lra.
Qed.

Lemma plus_encloses r s E F : encloses r E -> encloses s F -> encloses (r + s) (plus E F).
Proof.
  intros HE HF. destruct (ends _ _ HE) as (a & b & A & B & ?), (ends _ _ HF) as (c & d & ? & ? & ?).
  destruct E, F; [simpl in *; auto|..]; apply (between_encloses _ _ (a + c) (b + d)); auto; lra.
Qed.

Lemma frac_greater_denotes x y r s : denotes xs x r -> denotes xs y s ->
  yields (fun z => denotes xs z (Rmax r s)) (frac_greater x y).
Proof.
  intros X Y. unfold frac_greater. pose proof (sign (frac_minus x y) (r - s) ltac:(auto)) as A.
  destruct (negative _) eqn:N; [destruct (positive _) eqn:P; [easy|]|]; simpl.
  - apply (not_positive _ _ A) in P. now rewrite Rmax_right by lra.
  - apply (not_negative _ _ A) in N. now rewrite Rmax_left by lra.
Qed.

Lemma greater_encloses r s E F :
  encloses r E -> encloses s F -> yields (encloses (Rmax r s)) (greater E F).
Proof.
  intros HE HF. destruct (ends _ _ HE) as (a & b & A & B & ?), (ends _ _ HF) as (c & d & K & L & ?).
  assert (Rmax a c <= Rmax r s <= Rmax b d) by (unfold Rmax; repeat destruct (Rle_dec _ _); lra).
  destruct E as [x|], F as [y|]; unfold greater.
  1: { pose proof (frac_greater_denotes x y r s HE HF). now destruct (frac_greater x y). }
  all: apply (yields_bind _ _ _ _ (frac_greater_denotes _ _ _ _ A K)); intros ? ?;
    apply (yields_bind _ _ _ _ (frac_greater_denotes _ _ _ _ B L)); intros ? ?;
    eapply between_encloses; eassumption.
Qed.

Lemma lesser_encloses r s E F :
  encloses r E -> encloses s F -> yields (encloses (Rmin r s)) (lesser E F).
Proof.
  intros HE%opposite_encloses HF%opposite_encloses.
  apply (yields_bind _ _ _ _ (greater_encloses _ _ _ _ HE HF)). intros G H%opposite_encloses.
  now rewrite <- Ropp_Rmin, Ropp_involutive in H.
Qed.

Lemma scaled_encloses c k r E :
  denotes xs c k -> encloses r E -> yields (encloses (k * r)) (scaled c E).
Proof.
  intros K. destruct E; simpl; [auto|]. intros (a & b & A & B & H).
  destruct (negative _) eqn:N; [destruct (positive _) eqn:P; [easy|]|].
  - apply (not_positive _ _ (sign _ _ K)) in P.
    apply (between_encloses _ _ (k * b) (k * a)); auto; nra.
  - apply (not_negative _ _ (sign _ _ K)) in N.
    apply (between_encloses _ _ (k * a) (k * b)); auto; nra.
Qed.

Lemma times_encloses r s E F :
  encloses r E -> encloses s F -> yields (encloses (r * s)) (times E F).
Proof.
  intros HE HF. destruct E as [x|low high]; [now apply scaled_encloses|].
  destruct F as [y|]; [rewrite Rmult_comm; now apply scaled_encloses|].
  destruct HE as (a & b & A & B & H). unfold times.
  apply (yields_bind _ _ _ _ (scaled_encloses _ _ _ _ A HF)). intros G HG.
  apply (yields_bind _ _ _ _ (scaled_encloses _ _ _ _ B HF)). intros K HK.
  apply (yields_bind _ _ _ _ (lesser_encloses _ _ _ _ HG HK)). intros ? (c & ? & Lo & _ & ?)%ends.
  apply (yields_bind _ _ _ _ (greater_encloses _ _ _ _ HG HK)). intros ? (? & d & _ & Hi & ?)%ends.
  apply (between_encloses _ _ _ _ _ Lo Hi). unfold Rmin, Rmax in *.
  destruct (Rle_dec (a * s) (b * s)), (Rle_dec 0 s); nra.
Qed.

Lemma signs_within_allows r E : encloses r E -> allows (signs_within E) r.
Proof.
  destruct E; [apply sign|]. intros (a & b & A%sign & B%sign & H). unfold allows. simpl.
  destruct (Rtotal_order r 0) as [O|[O|O]]; [left|right; left|right; right]; (split; [exact O|]);
    destruct A as [[? A]|[[? A]|[? A]]], B as [[? B]|[[? B]|[? B]]]; try lra;
    now rewrite ?A, ?B, ?orb_true_r.
Qed.

Lemma inverse_encloses r E : encloses r E -> yields (encloses (/ r)) (inverse E).
Proof.
  pose proof (fun x y r => frac_inverse_denotes xs C x y r inside) as Inverse.
  destruct E as [x|low high]; unfold inverse.
  - intros X. destruct (frac_inverse C x) eqn:I; simpl; eauto.
  - intros (a & b & A & B & H). destruct (zero _) eqn:Z; [easy|].
    destruct (frac_inverse C high) eqn:J, (frac_inverse C low) eqn:I; try easy.
    exists (/ b), (/ a). repeat (split; [now eauto|]).
    assert (0 < a \/ b < 0) as [P|N].
    { destruct (Rlt_dec 0 a), (Rlt_dec b 0); auto. elim (not_zero _ 0 (signs_within_allows 0
        (Between low high) ltac:(exists a, b; repeat (split; [easy|]); lra)) Z eq_refl). }
    + split; apply Rinv_le_contravar; lra.
    + split; apply Ropp_le_cancel; rewrite <- !Rinv_opp; apply Rinv_le_contravar; lra.
Qed.
End OnACell.
