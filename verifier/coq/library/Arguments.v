(** Lemmas for the steps that authors write by hand. *)
From Coq Require Import Lra.
From Verifier Require Import Definitions Vectors Convex Guarantees.

Lemma in_the_limit x y : (forall eps, 0 < eps < 1 -> (1 - eps) * x <= y) -> x <= y.
Proof.
  intros H. apply Rnot_lt_le. intros L. pose proof (H (1 / 2) ltac:(lra)).
  assert (E : (x - y) / (2 * x) * (2 * x) = x - y) by (field; lra).
  set (eps := (x - y) / (2 * x)) in *.
  specialize (H eps ltac:(split; nra)). lra.
Qed.

Lemma mean_scale D c f : mean D (fun a => c * f a) = c * mean D f.
Proof. unfold mean. induction D as [|a D IH]; simpl; rewrite ?IH; ring. Qed.

Lemma mean_at_most d D (f g : atom -> R) :
  each (fun a => length (point a) = d /\ (label a = 1 \/ label a = -1) /\ 0 <= mass a) D ->
  (forall a, In a D -> label a = 1 \/ label a = -1 -> f a <= g a) -> mean D f <= mean D g.
Proof.
  intros Atoms H. apply sum_at_most. rewrite each_in in *. intros a I.
  destruct (Atoms a I) as (_ & Y & M). apply Rmult_le_compat_l; auto.
Qed.

(** A loss that never rises, and has a slope of at most -k at 0, errs nowhere on a separable sample. *)
Theorem separable_without_error phi k : convex phi -> 0 < k -> (forall q, neg_subgradient phi 0 q -> k <= q) ->
  (forall x y, x <= y -> phi y <= phi x) -> forall b d D u v,
  distribution d D -> length u = entries b d -> each (fun a => 0 < margin u a) D ->
  minimizer (least_risk b d phi D) v -> error D v = 0.
Proof.
  intros C K AtZero Monotone b d D u v [Atoms One] L Separates M.
  set (g := fun a => if Rle_dec (margin v a) 0 then k * margin u a else 0).
  assert (G : mean D g <= 0).
  { apply (optimality b d phi D v u 1 0 g C One M L). rewrite each_in in *. intros a I.
    split; [now apply Atoms|]. intros _ q P. specialize (Separates a I). unfold g.
    set (z := margin v a) in *.
    destruct (Rle_dec z 0) as [[Wrong|Zero]|Right].
    - destruct (has_neg_subgradient phi 0 C) as [r Q]. pose proof (AtZero r Q). specialize (P 0).
      specialize (Q z).
      assert (r <= q) by nra. nra.
    - rewrite Zero in P. apply AtZero in P. nra.
    - specialize (P (z + 1)). specialize (Monotone z (z + 1)). assert (0 <= q) by lra. nra. }
  enough (0 <= mean D g /\ (mean D g <= 0 -> error D v = 0)) by tauto.
  clear - Atoms Separates K. unfold error, mean, g. induction D as [|a D IH]; simpl; [lra|].
  destruct Atoms as [(_ & _ & Mass) Atoms], Separates as [U Rest]. specialize (IH Atoms Rest).
  destruct (Rle_dec (margin v a) 0); [|lra]. assert (0 < k * margin u a) by nra.
  destruct Mass as [Mass|<-]; [|lra]. assert (0 < mass a * (k * margin u a)) by nra. lra.
Qed.
