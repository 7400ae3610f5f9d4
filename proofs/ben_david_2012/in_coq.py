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
    intros q P. pose proof (pull_is_derivative _ _ _ _ Slope P). lra.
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
      assert (pull phi 0 1 /\ pull phi 0 2) as [P Q]
        by (split; intros x; unfold phi; clear; by_cases; lra).
      apply (pull_is_derivative _ _ _ _ Slope) in P, Q. lra.
    - apply (separable_without_error phi 1); [range_over (@nil R); unfold phi; convexity|lra| |].
      + intros q P. specialize (P 1). unfold phi in P. by_cases; lra.
      + intros x y L. unfold phi. by_cases; lra.
    """,
)

EXPONENTIAL = (
    r"""
    forall nu B EG : R, 0 <= nu <= 1 -> B >= 0 ->
    is_guarantee with_bias (fun z => exp (- z)) nu B EG ->
    EG >= Rmin (nu * (exp B - 1) / (2 * (exp 2 - 1))) (1 / 8)
    """,
    r"""
    intros nu B EG Nu HB Is. clear part_2 part_3 part_4. apply Rle_ge.
    assert (Grows : forall x y, x <= y -> exp x <= exp y)
      by (intros x y [L%exp_increasing| ->]; lra).
    assert (Euler : 2 < exp 1 < 3).
    { pose proof (exp_ineq1 1). split; [lra|]. pose proof (softplus 0). pose proof (exp_pos 1).
      assert (Root : exp (1 / 8) <= 8 / 7).
      { pose proof (exp_tangent (1 / 8) 0) as T. rewrite exp_0 in T. lra. }
      replace 1 with (1 / 8 + 1 / 8 + (1 / 8 + 1 / 8) + (1 / 8 + 1 / 8 + (1 / 8 + 1 / 8))) by field.
      rewrite !exp_plus. pose proof (exp_pos (1 / 8)). set (r := exp (1 / 8)) in *.
      apply Rle_lt_trans with ((8 / 7) ^ 8); [|lra].
      apply Rle_trans with (r ^ 8); [lra|apply pow_incr; lra]. }
    assert (Square : exp 2 = exp 1 ^ 2) by (replace 2 with (1 + 1) by ring; rewrite exp_plus; ring).
    destruct (Rle_dec B 2) as [Small|Large].
    { apply Rle_trans with (Rmin (nu / 2) (1 / 8)); [|apply Rge_le, (part_1 B nu); [lra|easy]].
      apply Rle_min_compat_r. apply Grows in Small. assert (0 < exp 2 - 1) by (rewrite Square; nra).
      apply (Rmult_le_reg_r (2 * (exp 2 - 1))); [lra|]. field_simplify; [nra|lra]. }
    clear part_1. destruct Nu as [[Nu|<-] _].
    2: { apply (Rle_trans _ _ _ (Rmin_l _ _)). pose proof (guarantee_at_least_0 Is). lra. }
    set (s := B - 1). assert (S : 1 < s) by (unfold s; lra).
    assert (B = s + 1) as Bs by (unfold s; ring).
    clearbody s. subst B. rewrite exp_plus, Square. pose proof (exp_ineq1_le s) as Es.
    set (E := exp s) in *. assert (Heavy : 0 < s * E) by nra.
    set (whole := fun c => 1 + s * E * (2 + (exp c - 1) / c)).
    assert (Sample : forall c, 1 <= c -> 1 <= nu * whole c ->
      (1 + s * E * (2 - 1 / c)) / whole c <= EG).
    { intros c Far Light. pose proof (exp_ineq1_le c) as Ec. unfold whole in *. clear whole part_5.
      set (F := exp c) in *. set (W := 1 + _) in Light |- * at 2.
      assert (0 < / c <= 1) as Near
        by (split; [apply Rinv_0_lt_compat|rewrite <- Rinv_1; apply Rinv_le_contravar]; lra).
      assert (0 < W) as Positive by (clear - Light Nu; nra).
      set (m := / W). assert (0 < m) as M by now apply Rinv_0_lt_compat.
      assert (m <= nu) as Noise by (apply (Rmult_le_reg_r W); [easy|]; unfold m; rewrite Rinv_l;
        lra).
      set (tied := m * (s * E) * (2 - / c)). set (rest := m * (s * E) * F * / c).
      assert (0 < tied /\ 0 < rest) as [Tied Rest]
        by (split; repeat (easy || apply Rmult_lt_0_compat); lra).
      set (share := (2 * s + 1) / (4 * s)).
      assert (0 < share < 1) as Share
        by (assert (share * (4 * s) = 2 * s + 1) by (unfold share; field; lra); clear - H S; nra).
      set (k := / (2 * (s + 1))). assert (k * (2 * (s + 1)) = 1) as K by (unfold k; field; lra).
      set (eps := k / (s + c)). assert (eps * (s + c) = k) as Eps by (unfold eps; field; lra).
      assert (0 < k < 1 / 4) as Ks by (clear - K S; nra).
      assert (0 < eps) as Thin by (clear - Eps Ks S Far; nra).
      set (x := (3 - 2 * s) * k). set (y := (2 * s + 1) * k).
      set (D := [Atom [y; eps * s] (-1) m;
        Atom [x; 0] 1 (share * tied); Atom [- y; 0] (-1) ((1 - share) * tied);
        Atom [x; eps * c] 1 (share * rest); Atom [- y; - (eps * c)] (-1) ((1 - share) * rest)]).
      assert (Margins : map (margin [0; / eps; 0]) D = [- s; 0; 0; c; c])
        by (unfold margin; simpl; repeat f_equal; field; lra).
      injection Margins as M1 M2 M3 M4 M5.
      apply (witness with_bias (fun z => exp (- z)) nu (s + 1) 2 D [s + 1; 0; s - 1 / 2]);
        [| |exact Is].
      - exists [0; / eps; 0]. split; [split; [easy|]|].
        + intros v [L _]. destruct v as [|w1 [|w2 [|w0 [|]]]]; try easy.
          unfold least_risk, objective, risk, mean, D. cbn [sum mass]. rewrite M1, M2, M3, M4, M5.
          assert (Tangent : forall p z a, 0 <= p ->
            p * exp (- z) * (1 + z - margin [w1; w2; w0] a) <= p * exp (- margin [w1; w2; w0] a)).
          { intros p z a P. pose proof (exp_tangent (- z) (- margin [w1; w2; w0] a)) as T.
            clear - P T. nra. }
          eapply Rle_trans; [|repeat apply Rplus_le_compat;
            [apply (Tangent _ (- s))|apply (Tangent _ 0)|apply (Tangent _ 0)|apply (Tangent _ c)
               |apply (Tangent _ c)|apply Rle_refl];
            clear - M Tied Rest Share; nra].
          rewrite Ropp_involutive, Ropp_0, exp_0, exp_Ropp. fold E F. right.
          unfold margin, tied, rest, share, x, y, k. simpl. field. lra.
        + unfold is_beyond, error, mean, D. cbn [sum mass]. rewrite M1, M2, M3, M4, M5.
          replace (_ / W) with (m + tied) by (unfold tied, m; field; lra). clear - S Far.
          by_cases; lra.
      - assert (One : m + tied + rest = 1)
          by (transitivity (m * W); [unfold tied, rest, W|unfold m]; field; lra).
        assert (Ball : forall a b, - (1 - k) <= a <= 1 - k -> - k <= b <= k ->
          a * a + (b * b + 0) <= 1)
          by (clear - Ks; intros; nra).
        assert (0 < eps * s /\ 0 < eps * c) by (clear - Thin S Far; nra).
        clearbody m tied rest share k eps. clear - One Ball H Eps K Ks Share Tied Rest M Noise S.
        pose proof (f_equal (Rmult s) K). repeat split; simpl;
          try apply Ball; unfold margin_error, mean, margin; simpl; unfold x, y;
            try (apply Rmult_le_pos); by_cases; lra. }
    destruct (Rle_dec 1 (nu * whole 1)) as [Light|Heavier].
    { apply (Rle_trans _ _ _ (Rmin_r _ _)). eapply Rle_trans; [|apply (Sample 1); lra].
      destruct (part_5 E 1 (exp 1) s) as [Eighth _]; [lra|].
      apply (Rle_trans _ _ _ (Rge_le _ _ Eighth)).
      right. unfold whole. field. nra. }
    set (T := (/ nu - 1) / (s * E) - 2).
    assert (Weight : forall c, 1 <= c ->
      (nu * whole c - 1) * c = nu * (s * E) * (exp c - 1 - T * c))
      by (intros; unfold whole, T; field; lra).
    assert (Scale : 0 < nu * (s * E)) by now apply Rmult_lt_0_compat. clearbody T.
    assert (Begins : exp 1 - 1 - T * 1 < 0)
      by (specialize (Weight 1); clear - Weight Scale Heavier; nra).
    destruct (IVT (fun c => exp c - 1 - T * c) 1 (4 * T))
      as (c & [Far _] & Root); [reg|lra|easy| |].
    { replace (4 * T) with (2 * T + 2 * T) at 1 by ring. rewrite exp_plus.
      pose proof (exp_ineq1_le (2 * T)) as G. assert (1 < T) by lra. clear - G H. nra. }
    specialize (Weight c Far). rewrite Root in Weight.
    assert (Exact : nu * whole c = 1) by (apply (Rmult_eq_reg_r c); lra).
    apply (Rle_trans _ _ _ (Rmin_l _ _)). eapply Rle_trans; [|apply (Sample c); lra].
    destruct (part_5 E c (exp 1) s) as [_ Enough]; [lra|].
    apply Rge_le, (Rmult_le_compat_l nu) in Enough; [|lra].
    assert (Inverse : / whole c = nu).
    { apply (Rmult_eq_reg_r (whole c)); [rewrite Rinv_l|]; try lra; intros Z; rewrite Z in Exact;
        lra. }
    unfold Rdiv in *. rewrite Inverse. lra.
    """,
)
