(** A separable sample has no minimizer, under a loss that falls to 0 and never gets there. *)
From Coq Require Import Lra.
From Verifier Require Import Definitions Formulas Cells Vectors Convex Losses Minimizers Curvature.

Definition fades (f : R -> R) : Prop :=
  (forall z, 0 < f z) /\ forall eps, 0 < eps -> exists first, forall z, first <= z -> f z <= eps.

Lemma fades_exp u : (forall z, is_sloping u z /\ u 1 < u 0) -> fades (fun z => exp (u z)).
Proof.
  intros U. split; [intros; apply exp_pos|]. intros eps E.
  exists ((u 0 - ln eps) / (u 0 - u 1) + 1). intros z Z.
  destruct (U z) as [[-> _] Falls]. rewrite <- (exp_ln eps E). left. apply exp_increasing.
  assert ((u 0 - ln eps) / (u 0 - u 1) * (u 0 - u 1) = u 0 - ln eps) by (field; lra). nra.
Qed.
Lemma fades_softplus u : fades (fun z => exp (u z)) -> fades (fun z => ln (1 + exp (u z))).
Proof.
  intros [P F]. split; [intros z; rewrite <- ln_1; apply ln_increasing; specialize (P z); lra|].
  intros eps (first & K)%F. exists first. intros z Z%K. refine (Rle_trans _ _ _ _ Z).
  specialize (P z).
  rewrite <- (ln_exp (exp (u z))) at 2. apply ln_monotone; [lra|apply exp_ineq1_le].
Qed.
Lemma fades_plus f g : fades f -> fades g -> fades (fun z => f z + g z).
Proof.
  intros [P F] [Q G]. split; [intros z; specialize (P z); specialize (Q z); lra|]. intros eps E.
  destruct (F (eps / 2)) as [a A], (G (eps / 2)) as [b B]; try lra. exists (Rmax a b). intros z Z.
  specialize (A z). specialize (B z). by_cases; lra.
Qed.
Lemma fades_left c f : 0 < c -> fades f -> fades (fun z => c * f z).
Proof.
  intros C [P F]. split; [intros z; specialize (P z); nra|]. intros eps E.
  destruct (F (eps / c)) as [a A]; [now apply Rdiv_lt_0_compat|]. exists a. intros z Z%A.
  assert (eps / c * c = eps) by (field; lra). nra.
Qed.
Lemma fades_right c f : 0 < c -> fades f -> fades (fun z => f z * c).
Proof.
  intros C [P F]%(fades_left c f C). split; [intros z; now rewrite Rmult_comm|].
  intros eps (a & A)%F. exists a. intros z. rewrite Rmult_comm. apply A.
Qed.

Ltac fading :=
  cbv beta;
  lazymatch goal with |- fades ?f =>
  lazymatch f with
  | fun z => @?g z + @?h z => apply (fades_plus g h); fading
  | fun z => ?c * @?g z => apply (fades_left c g); [of_constants|fading]
  | fun z => @?g z * ?c => apply (fades_right c g); [of_constants|fading]
  | fun z => @?g z / ?c => apply (fades_right (/ c) g); [of_constants|fading]
  | fun z => exp (@?u z) => apply (fades_exp u); for_any_margin; settle
  | fun z => ln (1 + exp (@?u z)) => apply (fades_softplus u); fading
  end end.

Theorem escape {f} n D direction (P := Minimize n (risk f D) unconstrained) : fades f ->
  length direction = n /\ 0 < sum mass D /\
    each (fun a => mass a = 0 \/ 0 < mass a /\ 0 < margin direction a) D ->
  (has_optimum P /\ ~ has_minimizer P) /\ forall x, is_optimum P x -> 0 <= x <= 0.
Proof.
  intros [Positive Fades] (L & Heavy & Atoms).
  assert (Above : forall v, 0 < risk f D v).
  { intros v. enough (0 <= risk f D v /\ (0 < sum mass D -> 0 < risk f D v)) by tauto.
    clear Heavy P.
    unfold risk, mean. induction D as [|a D IH]; simpl; [lra|]. destruct Atoms as [A K%IH].
    specialize (Positive (margin v a)). destruct A as [->|[A _]]; [lra|].
    pose proof (Rmult_lt_0_compat _ _ A Positive). lra. }
  assert (Near : forall eps, 0 < eps -> exists v, feasible P v /\ risk f D v < eps).
  { intros eps E. destruct (Fades (eps / (2 * sum mass D)))
      as [first Small]; [apply Rdiv_lt_0_compat; lra|].
    assert (Half : eps / (2 * sum mass D) * sum mass D = eps / 2) by (field; lra).
    set (e := eps / _) in Small, Half.
    enough (exists t, forall s, t <= s -> risk f D (scale s direction) <= e * sum mass D) as [t T].
    { exists (scale t direction). split; [split; [simpl; now rewrite scale_length|easy]|].
      specialize (T t). lra. }
    clearbody e. clear - Atoms Small. unfold risk, mean.
    induction D as [|a D IH]; simpl; [exists 0; intros; lra|].
    destruct Atoms as [A [t T]%IH]. exists (Rmax t (first / margin direction a)). intros s S.
    specialize (T s (Rle_trans _ _ _ (Rmax_l _ _) S)). apply (Rle_trans _ _ _ (Rmax_r _ _)) in S.
    destruct A as [->|[A M]]; [lra|]. rewrite margin_scale.
    assert (first / margin direction a * margin direction a = first) by (field; lra).
    specialize (Small (s * margin direction a) ltac:(nra)). nra. }
  assert (Zero : is_optimum P 0).
  { split; [intros x (v & _ & ->); left; apply Above|]. intros b B. apply Rnot_lt_le.
    intros (v & V & K)%Near.
    specialize (B _ (ex_intro _ v (conj V eq_refl))). simpl in B. lra. }
  repeat split; [now exists 0| |apply H, Zero|apply Zero, H].
  intros (v & _ & M). destruct (Near _ (Above v)) as (u & U%M & K). simpl in U. lra.
Qed.
