"""The argued claims as Coq theorems: each is a statement, and a proof that may use part_1, ..."""

STRONGER = (
    r"""
    forall (nu B : R) phi, convex phi -> bounded_below phi -> 0 <= nu <= 1 -> B >= 0 ->
    forall EG, is_guarantee with_bias phi nu B EG -> EG >= Rmin 1 (2 * nu * Rmax B 1)
    """,
    r"""
    intros nu B phi C L Nu HB EG Is. apply Rle_ge, in_the_limit. intros eps Eps.
    apply Rge_le, (part_1 B eps nu phi C L); [lra|exact Is].
    """,
)

HINGE_IS_OPTIMAL = (
    r"""
    forall (nu B : R) phi, convex phi -> bounded_below phi -> 0 <= nu <= 1 -> B >= 0 ->
    forall H, is_guarantee with_bias (fun z => Rmax 0 (1 - z)) nu B H ->
    forall EG, is_guarantee with_bias phi nu B EG -> H <= EG
    """,
    r"""
    intros nu B phi C L Nu HB H OfHinge EG Is. apply in_the_limit. intros eps Eps.
    apply (part_1 B eps nu phi C L); [lra|exact OfHinge|exact Is].
    """,
)

ANY_CLASS = (
    r"""
    forall d D (nu B : R) (h reference : list R -> R),
    let hinge_risk f := mean D (fun a => Rmax 0 (1 - label a * f (point a))) in
    distribution d D -> (forall x, Rabs (reference x) <= B) ->
    mean D (fun a => if Rlt_dec (label a * reference (point a)) 1 then 1 else 0) <= nu ->
    hinge_risk h <= hinge_risk reference ->
    mean D (fun a => if Rle_dec (label a * h (point a)) 0 then 1 else 0) <= (B + 1) * nu
    """,
    r"""
    intros d D nu B h r hinge_risk [Atoms _] Small Noise Better. clear part_1 part_2 part_3.
    assert (0 <= B) by (specialize (Small []); by_cases; lra).
    apply Rle_trans with (hinge_risk h); [|apply (Rle_trans _ _ _ Better)].
    - apply (mean_at_most d D _ _ Atoms). intros a _ _. clear. by_cases; lra.
    - eapply Rle_trans; [|apply Rmult_le_compat_l, Noise; lra]. rewrite <- mean_scale.
      apply (mean_at_most d D _ _ Atoms). intros a _ Y. specialize (Small (point a)).
      clear - Small Y. destruct Y as [-> | ->]; by_cases; lra.
    """,
)

TWO_CONSTANTS = (
    r"""
    forall nu e : R, 0 < nu -> e < 1 -> exists D h, distribution 0 D /\
    let hinge := fun z => Rmax 0 (1 - z) in
    margin_error D [h] <= nu /\ risk hinge D [- (1 / 2)] < risk hinge D [h] /\
    e < error D [- (1 / 2)]
    """,
    r"""
    intros nu e Nu E. set (n := Rmin (Rmin nu (1 / 4)) ((1 - e) / 2)).
    assert (0 < n /\ n <= nu /\ n < 1 / 2 /\ n < 1 - e) as N
      by (clear part_1; unfold n; by_cases; lra).
    clearbody n. destruct (part_1 n) as [_ Large]; [lra|]. clear part_1.
    assert (n * (2 / n) = 2) by (field; lra). set (h := 2 / n) in *. clearbody h.
    exists [Atom [] 1 (1 - n); Atom [] (-1) n], h.
    unfold distribution, margin_error, error, risk, mean, margin. simpl.
    repeat split; by_cases; lra.
    """,
)

RISK_IN_THE_BALL = (
    r"""
    forall d D (nu B : R) w, distribution d D -> each (fun a => dot (point a) (point a) <= 1) D ->
    0 <= B -> length w = d -> dot w w <= B * B -> margin_error D w <= nu ->
    risk (fun z => Rmax 0 (1 - z)) D w <= (B + 1) * nu
    """,
    r"""
    intros d D nu B w [Atoms _] Ball HB L Norm Noise. clear part_1 part_2.
    eapply Rle_trans; [|apply Rmult_le_compat_l, Noise; lra]. unfold margin_error.
    rewrite <- mean_scale. apply (mean_at_most d D _ _ Atoms). intros a I Y.
    rewrite each_in in Atoms. rewrite each_in in Ball. destruct (Atoms a I) as [Dimension _].
    pose proof (cauchy B w _ HB Norm (Ball a I)) as K. unfold margin.
    rewrite dot_app, Dimension, <- L, firstn_all, skipn_all, dot_nil.
    clear - K Y. destruct Y as [-> | ->]; by_cases; lra.
    """,
)

SEPARABLE = (
    r"""
    forall phi, convex phi -> calibrated phi ->
    (forall x y, x <= y -> phi y <= phi x) -> forall b d D u v,
    distribution d D -> length u = entries b d -> each (fun a => 0 < margin u a) D ->
    minimizer (Minimize (entries b d) (risk phi D) unconstrained) v -> error D v = 0
    """,
    r"""
    intros phi C (s & Slope & Falls) Monotone.
    apply (separable_without_error phi (- s) C); [lra| |easy].
    intros q P. pose proof (neg_subgradient_is_derivative _ _ _ _ Slope P). lra.
    """,
)

KINK = (
    r"""
    let phi := fun z => Rmax (Rmax 0 (1 - z)) (1 - 2 * z) in
    ~ calibrated phi /\
    (forall B EG, B >= 0 -> is_guarantee with_bias phi 0 B EG -> EG = 0) /\
    forall b d D u v,
    distribution d D -> length u = entries b d -> each (fun a => 0 < margin u a) D ->
    minimizer (Minimize (entries b d) (risk phi D) unconstrained) v -> error D v = 0
    """,
    r"""
    intros phi. split; [|split; [intros B EG HB; now apply part_2|]]; clear part_1 part_2.
    - intros (s & Slope & _).
      assert (neg_subgradient phi 0 1 /\ neg_subgradient phi 0 2) as [P Q]
        by (split; intros x; unfold phi; clear; by_cases; lra).
      apply (neg_subgradient_is_derivative _ _ _ _ Slope) in P, Q. lra.
    - apply (separable_without_error phi 1); [range_over (@nil R); unfold phi; convexity|lra| |].
      + intros q P. specialize (P 1). unfold phi in P. by_cases; lra.
      + intros x y L. unfold phi. by_cases; lra.
    """,
)
