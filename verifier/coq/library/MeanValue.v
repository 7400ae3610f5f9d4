(** Signs by the mean value theorem, for formulas in one unknown. *)
From Coq Require Import Lra.
From Verifier Require Import Definitions Formulas Losses Exponentials.

Module Curve.
Inductive t :=
| Unknown | Constant (c : R) | Sum (f g : t) | Product (f g : t) | Negative (f : t)
| Inverse (f : t) | Power (f : t) (k : nat) | Exp (f : t) | Log (f : t) | Entr (f : t).

Fixpoint height (f : t) (x : R) : R :=
  match f with
  | Unknown => x | Constant c => c
  | Sum f g => height f x + height g x | Product f g => height f x * height g x
  | Negative f => - height f x | Inverse f => / height f x | Power f k => height f x ^ k
  | Exp f => exp (height f x) | Log f => ln (height f x)
  | Entr f => - (height f x * ln (height f x))
  end.

Fixpoint slope (f : t) (x : R) : R :=
  match f with
  | Unknown => 1 | Constant _ => 0
  | Sum f g => slope f x + slope g x
  | Product f g => slope f x * height g x + height f x * slope g x
  | Negative f => - slope f x
  | Inverse f => - slope f x / height f x ^ 2
  | Power f k => IZR (Z.of_nat k) * height f x ^ pred k * slope f x
  | Exp f => exp (height f x) * slope f x
  | Log f => / height f x * slope f x
  | Entr f => - (slope f x * ln (height f x) + height f x * (/ height f x * slope f x))
  end.

(** With `smoothly`, it has a derivative there too. *)
Fixpoint has_value (smoothly : bool) (f : t) (x : R) : Prop :=
  match f with
  | Unknown | Constant _ => True
  | Sum f g | Product f g => has_value smoothly f x /\ has_value smoothly g x
  | Negative f | Power f _ | Exp f => has_value smoothly f x
  | Inverse f => has_value smoothly f x /\ height f x <> 0
  | Log f => has_value smoothly f x /\ 0 < height f x
  | Entr f => has_value smoothly f x /\ if smoothly then 0 < height f x else 0 <= height f x
  end.

Lemma has_derivative f x : has_value true f x -> derivable_pt_lim (height f) x (slope f x).
Proof.
  induction f as [| |f F g G|f F g G|f F|f F|f F k|f F|f F|f F]; cbn [has_value slope]; intros H.
  - apply derivable_pt_lim_id.
  - apply derivable_pt_lim_const.
  - apply (derivable_pt_lim_plus (height f) (height g)); tauto.
  - apply (derivable_pt_lim_mult (height f) (height g)); tauto.
  - apply (derivable_pt_lim_opp (height f)); tauto.
  - destruct H as [H N].
    pose proof (derivable_pt_lim_div _ _ x _ _ (derivable_pt_lim_const 1 x) (F H) N) as D.
    replace (- _ / _) with ((0 * height f x - slope f x * fct_cte 1 x) / Rsqr (height f x))
      by (unfold Rsqr, fct_cte; now field).
    revert D. apply derivable_pt_lim_ext. intros z. apply Rmult_1_l.
  - rewrite <- INR_IZR_INZ.
    apply (derivable_pt_lim_comp (height f) (fun y => y ^ k)); [tauto|apply derivable_pt_lim_pow].
  - apply (derivable_pt_lim_comp (height f) exp); [tauto|apply derivable_pt_lim_exp].
  - apply (derivable_pt_lim_comp (height f) ln); [tauto|now apply derivable_pt_lim_ln].
  - apply (derivable_pt_lim_opp (fun x => height f x * ln (height f x))).
    apply (derivable_pt_lim_mult (height f) (fun x => ln (height f x))); [tauto|].
    apply (derivable_pt_lim_comp (height f) ln); [tauto|now apply derivable_pt_lim_ln].
Qed.

Lemma continuous_by_slope {f x s} : derivable_pt_lim f x s -> continuity_pt f x.
Proof. intros D. apply derivable_continuous_pt. now exists s. Qed.

(** Near 0, x * ln x is no further from 0 than twice the root of x. *)
Lemma entropy_is_continuous x : 0 <= x -> continuity_pt (fun y => y * ln y) x.
Proof.
  intros [P|<-].
  { apply (continuity_pt_mult id ln); [apply derivable_continuous_pt, derivable_pt_id|].
    apply (continuous_by_slope (derivable_pt_lim_ln x P)). }
  intros eps Eps. set (r := Rmin 1 (eps / 2)).
  assert (0 < r) by (apply Rmin_pos; lra). pose proof (Rmin_l 1 (eps / 2) : r <= 1).
  pose proof (Rmin_r 1 (eps / 2) : r <= eps / 2). clearbody r. exists (r * r). split; [nra|].
  intros y [_ Near]. simpl in *. unfold R_dist in *. rewrite Rmult_0_l, Rminus_0_r in *.
  destruct (Rle_dec y 0) as [N|P%Rnot_le_lt].
  { rewrite (ln_of_no_more_than_0 y N), Rmult_0_r, Rabs_R0. lra. }
  apply Rabs_def2 in Near. pose proof (sqrt_lt_R0 y P) as Root.
  rewrite <- (sqrt_sqrt y) in Near |- * by lra. set (s := sqrt y) in *. clearbody s.
  assert (s < r) by nra. rewrite ln_mult by easy.
  destruct (logarithm_between (exp_ln s Root)) as [Low High].
  assert (- 1 <= s * ln s <= 0) by (assert (s * / s = 1) by (field; lra); split; nra).
  apply Rabs_def1; nra.
Qed.

Lemma is_continuous f x : has_value false f x -> continuity_pt (height f) x.
Proof.
  induction f as [| |f F g G|f F g G|f F|f F|f F k|f F|f F|f F]; cbn [has_value]; intros H.
  - apply derivable_continuous_pt, derivable_pt_id.
  - now apply continuity_pt_const.
  - apply (continuity_pt_plus (height f) (height g)); tauto.
  - apply (continuity_pt_mult (height f) (height g)); tauto.
  - apply (continuity_pt_opp (height f)); tauto.
  - apply (continuity_pt_inv (height f)); tauto.
  - apply (continuity_pt_comp (height f) (fun y => y ^ k)); [tauto|].
    apply (continuous_by_slope (derivable_pt_lim_pow _ k)).
  - apply (continuity_pt_comp (height f) exp); [tauto|].
    apply (continuous_by_slope (derivable_pt_lim_exp _)).
  - apply (continuity_pt_comp (height f) ln); [tauto|].
    apply (continuous_by_slope (derivable_pt_lim_ln _ (proj2 H))).
  - apply (continuity_pt_opp (fun x => height f x * ln (height f x))).
    apply (continuity_pt_comp (height f) (fun y => y * ln y)); [tauto|].
    now apply entropy_is_continuous.
Qed.

Lemma rises_by_a_slope f a b : a < b -> has_value false f a -> has_value false f b ->
  (forall x, a < x < b -> has_value true f x) ->
  exists x, a < x < b /\ height f b - height f a = (b - a) * slope f x.
Proof.
  intros L A B Inner.
  destruct (MVT (height f) id a b (fun x I => exist _ _ (has_derivative f x (Inner x I)))
    (fun x _ => exist _ _ (derivable_pt_lim_id x)) L) as (x & I & E).
  - intros x [[?|<-] [?| ->]]; try now apply is_continuous.
    now apply (continuous_by_slope (s := slope f x)), has_derivative, Inner.
  - intros. apply derivable_continuous_pt, derivable_pt_id.
  - exists x. split; [easy|]. unfold id in E. simpl in E. lra.
Qed.
End Curve.

Definition is_above_0 (strictly : bool) (x : R) : Prop := if strictly then 0 < x else 0 <= x.

(** `start` and `steep` say whether the height at a, and whether the slope, is strictly above 0. *)
Theorem mean_value f a b factor x start (steep : bool) :
  Curve.has_value false f a /\ Curve.has_value false f b /\ 0 < factor /\
    Curve.height f b = factor * x /\ is_above_0 start (Curve.height f a) /\
    (if steep then a <> b else True) ->
  (forall t, a < t < b \/ b < t < a ->
    Curve.has_value true f t /\ is_above_0 steep ((b - a) * Curve.slope f t)) ->
  is_above_0 (start || steep) x.
Proof.
  intros (A & B & Positive & End & Start & Apart) Inner.
  enough (is_above_0 steep (Curve.height f b - Curve.height f a))
    by (destruct start, steep; simpl in *; nra).
  destruct (Rtotal_order a b) as [L|[->|L]].
  - destruct (Curve.rises_by_a_slope f a b L A B) as (t & I & ->); [intros|]; apply Inner; tauto.
  - destruct steep; simpl; lra.
  - destruct (Curve.rises_by_a_slope f b a L B A) as (t & I & E); [intros; apply Inner; tauto|].
    destruct (Inner t) as [_ S]; [tauto|]. destruct steep; simpl in *; lra.
Qed.
