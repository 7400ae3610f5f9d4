(** Derivatives of smooth losses, and the dual of the guarantee for them. *)
From Coq Require Import Lra.
From Verifier Require Import Definitions Vectors Convex Guarantees.

Definition has_slope (f s : R -> R) : Prop := forall z, derivable_pt_lim f z (s z).

Lemma slope_constant c : has_slope (fun _ => c) (fun _ => 0).
Proof. intros z. apply derivable_pt_lim_const. Qed.
Lemma slope_margin : has_slope (fun z => z) (fun _ => 1).
Proof. intros z. apply derivable_pt_lim_id. Qed.

Section Rules.
Context {f g s t : R -> R} (F : has_slope f s) (G : has_slope g t).

Lemma slope_plus : has_slope (fun z => f z + g z) (fun z => s z + t z).
Proof. intros z. now apply (derivable_pt_lim_plus f g). Qed.
Lemma slope_minus : has_slope (fun z => f z - g z) (fun z => s z - t z).
Proof. intros z. now apply (derivable_pt_lim_minus f g). Qed.
Lemma slope_opposite : has_slope (fun z => - f z) (fun z => - s z).
Proof. intros z. now apply (derivable_pt_lim_opp f). Qed.
Lemma slope_left c : has_slope (fun z => c * f z) (fun z => c * s z).
Proof. intros z. now apply (derivable_pt_lim_scal f). Qed.
Lemma slope_right c : has_slope (fun z => f z * c) (fun z => s z * c).
Proof.
  intros z. replace (s z * c) with (s z * c + f z * 0) by ring.
  apply (derivable_pt_lim_mult f (fun _ => c)); [easy|apply derivable_pt_lim_const].
Qed.
Lemma slope_power k : has_slope (fun z => f z ^ k) (fun z => IZR (Z.of_nat k) * f z ^ pred k * s z).
Proof.
  intros z. rewrite <- INR_IZR_INZ.
  apply (derivable_pt_lim_comp f (fun x => x ^ k)); [easy|apply derivable_pt_lim_pow].
Qed.
Lemma slope_exp : has_slope (fun z => exp (f z)) (fun z => exp (f z) * s z).
Proof. intros z. apply (derivable_pt_lim_comp f exp); [easy|apply derivable_pt_lim_exp]. Qed.
(** With f in it only once, so that its enclosures are tight. *)
Lemma slope_softplus : has_slope (fun z => ln (1 + exp (f z))) (fun z => / (1 + exp (- f z)) * s z).
Proof.
  intros z. pose proof (exp_pos (f z)).
  replace (_ * s z) with (/ (1 + exp (f z)) * (0 + exp (f z) * s z))
    by (rewrite exp_Ropp; field; lra).
  apply (derivable_pt_lim_comp (fun z => 1 + exp (f z)) ln); [|apply derivable_pt_lim_ln; lra].
  apply (derivable_pt_lim_plus (fun _ => 1) (fun z => exp (f z)));
    [apply derivable_pt_lim_const|apply slope_exp].
Qed.
End Rules.

Ltac slope_of f :=
  lazymatch eval cbv beta in f with
  | fun z => z => constr:(slope_margin)
  | fun _ => ?c => constr:(slope_constant c)
  | fun z => @?g z + @?h z => let G := slope_of g in let H := slope_of h in constr:(slope_plus G H)
  | fun z => @?g z - @?h z => let G := slope_of g in let H := slope_of h in constr:(slope_minus G H)
  | fun z => - @?g z => let G := slope_of g in constr:(slope_opposite G)
  | fun z => ?c * @?g z => let G := slope_of g in constr:(slope_left G c)
  | fun z => @?g z * ?c => let G := slope_of g in constr:(slope_right G c)
  | fun z => @?g z / ?c => let G := slope_of g in constr:(slope_right G (/ c))
  | fun z => @?g z ^ ?k => let G := slope_of g in constr:(slope_power G k)
  | fun z => exp (@?g z) => let G := slope_of g in constr:(slope_exp G)
  | fun z => ln (1 + exp (@?g z)) => let G := slope_of g in constr:(slope_softplus G)
  end.
Ltac differentiate f := let proof := slope_of f in exact proof.

Lemma neg_subgradient_is_derivative f z s q : derivable_pt_lim f z s -> neg_subgradient f z q -> q = - s.
Proof.
  intros S P. pose proof (derivable_pt_lim_plus _ _ _ _ _ S (slope_left slope_margin q z)) as D.
  pose proof (deriv_minimum _ (z - 1) (z + 1) z (exist _ _ D) ltac:(lra) ltac:(lra)
      (fun x _ _ => P x)) as Zero.
  simpl in Zero. lra.
Qed.

Lemma calibrated_by_slope {f s} : has_slope f s -> s 0 < 0 -> calibrated f.
Proof. intros S N. now exists (s 0). Qed.

(** For z past `cutoff`: directly, or because a loss that is not negative can fall no further than
    to 0. *)
Definition tail_holds (f s : R -> R) mu base tilt cutoff (beyond : R -> Prop) (is_sinking : bool) :
  Prop :=
  if is_sinking
  then (forall z, 0 <= f z) /\ 0 <= mu /\ forall z, beyond z ->
    0 <= base + s z * (mu * cutoff - tilt) - mu * f cutoff
  else forall z, beyond z -> 0 <= base + s z * (mu * z - tilt).

Lemma covers_by_slopes {f s} (S : has_slope f s) mu base tilt cutoff sinks_left sinks_right :
  tail_holds f s mu (base - 1) tilt (- cutoff) (fun z => z <= - cutoff) sinks_left ->
  (forall z, - cutoff <= z <= 0 -> 0 <= base - 1 + s z * (mu * z - tilt)) ->
  (forall z, 0 <= z <= cutoff -> 0 <= base + s z * (mu * z - tilt)) ->
  tail_holds f s mu base tilt cutoff (fun z => cutoff <= z) sinks_right ->
  covers_errors f mu base tilt.
Proof.
  intros Left Wrong Right Tail z q P. pose proof (neg_subgradient_is_derivative _ _ _ _ (S z) P) as ->.
  assert (T : forall b c beyond sinks, tail_holds f s mu b tilt c beyond sinks -> beyond z ->
    0 <= b + s z * (mu * z - tilt)).
  { intros b c beyond [|]; simpl; [|auto]. intros (N & M & K) Z%K. specialize (P c).
    specialize (N z).
    assert (0 <= mu * (f c + s z * (z - c))) by (apply Rmult_le_pos; lra). lra. }
  pose proof (T _ _ _ _ Left) as L. pose proof (T _ _ _ _ Tail) as K. cbv beta in *.
  specialize (Wrong z). specialize (Right z). destruct (Rle_dec z 0); lra.
Qed.

(** * Minimizers of a smooth risk *)

Lemma orthogonal_by_entries D (weight : atom -> R) : forall u (row : atom -> list R),
  (forall j, (j < length u)%nat -> mean D (fun a => weight a * entry j (row a)) = 0) ->
  mean D (fun a => weight a * dot (row a) u) = 0.
Proof.
  induction u as [|x u IH]; intros row Zero.
  - clear. unfold mean. induction D as [|a D IH]; simpl; rewrite ?IH, ?dot_nil; ring.
  - transitivity (x * mean D (fun a => weight a * entry 0 (row a))
                  + mean D (fun a => weight a * dot (tl (row a)) u)).
    + clear. unfold mean. induction D as [|a D IH]; simpl; [ring|]. rewrite IH.
      destruct (row a); unfold entry; simpl; ring.
    + rewrite Zero, IH; [ring| |apply Nat.lt_0_succ]. intros j J%Nat.succ_lt_mono.
      rewrite <- (Zero (S j) J). apply sum_same. intros a _. now destruct (row a), j.
Qed.

Theorem balanced_slopes {f s} : convex f -> has_slope f s -> forall b d D v,
  each (fun a => 0 <= mass a) D /\ length v = entries b d /\
    each (fun j => mean D (fun a => s (margin v a) * entry j (row_of a)) = 0)
      (seq 0 (entries b d)) ->
  minimizer (least_risk b d f D) v.
Proof.
  intros C S b d D v (Masses & Length & Balanced). split; [easy|]. intros u [Other _].
  assert (Flat : forall w, length w = entries b d ->
    mean D (fun a => s (margin v a) * dot (row_of a) w) = 0).
  { intros w W. apply orthogonal_by_entries. intros j J. rewrite each_in in Balanced.
    apply Balanced, in_seq. rewrite <- W. split; [apply Nat.le_0_l|easy]. }
  enough (risk f D v + mean D (fun a => s (margin v a) * dot (row_of a) u) <=
          risk f D u + mean D (fun a => s (margin v a) * dot (row_of a) v)) as Tangent
    by (rewrite !Flat in Tangent by easy; simpl; lra).
  clear - C S Masses. unfold risk, mean. induction D as [|a D IH]; cbn [sum]; [lra|].
  destruct Masses as [M Rest%IH]. rewrite <- !margin_is_level.
  destruct (has_neg_subgradient f (margin v a) C) as [q P]. pose proof (neg_subgradient_is_derivative _ _ _ _ (S _) P).
  subst q. specialize (P (margin u a)). nra.
Qed.
