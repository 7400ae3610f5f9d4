(** Formulas that are convex by their form. *)
From Coq Require Import Lra Lia.
From Verifier Require Import Definitions Formulas Cells Convex.

Definition curved (s : R) (f : R -> R) : Prop := convex (fun z => s * f z).

Lemma curved_convex f : curved 1 f -> convex f.
Proof. apply convex_same. intros. ring. Qed.
Lemma convex_curved s f : 0 <= s -> convex f -> curved s f.
Proof. intros S C x y t T. specialize (C x y t T). nra. Qed.

Definition leading (f : R -> R) : R := (f 1 + f (-1)) / 2 - f 0.
Definition is_quadratic (f : R -> R) z : Prop :=
  f z = f 0 + (f 1 - f (-1)) / 2 * z + leading f * z * z.

Lemma curved_quadratic s f : (forall z, is_quadratic f z /\ 0 <= s * leading f) -> curved s f.
Proof.
  intros H x y t T. rewrite (proj1 (H (_ + _))), (proj1 (H x)), (proj1 (H y)).
  assert (0 <= s * leading f * (t * (1 - t) * ((x - y) * (x - y)))); [|lra].
  apply Rmult_le_pos; [apply (H 0)|]. apply Rmult_le_pos; [nra|apply Rle_0_sqr].
Qed.
Lemma curved_plus s f g : curved s f -> curved s g -> curved s (fun z => f z + g z).
Proof. intros F G x y t T. specialize (F x y t T). specialize (G x y t T). simpl in *. lra. Qed.
Lemma curved_opposite s f : curved (- s) f -> curved s (fun z => - f z).
Proof. apply convex_same. intros. ring. Qed.
Lemma curved_minus s f g : curved s f -> curved (- s) g -> curved s (fun z => f z - g z).
Proof. intros F G. now apply (curved_plus s f (fun z => - g z)), curved_opposite. Qed.
Lemma curved_left s c f : curved (s * c) f -> curved s (fun z => c * f z).
Proof. apply convex_same. intros. ring. Qed.
Lemma curved_right s c f : curved (s * c) f -> curved s (fun z => f z * c).
Proof. apply convex_same. intros. ring. Qed.
Lemma curved_first_power s f : curved s f -> curved s (fun z => f z ^ 1).
Proof. apply convex_same. intros. ring. Qed.

Lemma convex_max f g : convex f -> convex g -> convex (fun z => Rmax (f z) (g z)).
Proof.
  intros F G x y t T. specialize (F x y t T). specialize (G x y t T). apply Rmax_lub;
    [pose proof (Rmax_l (f x) (g x)); pose proof (Rmax_l (f y) (g y))
    |pose proof (Rmax_r (f x) (g x)); pose proof (Rmax_r (f y) (g y))]; nra.
Qed.
Lemma curved_min s f g : s <= 0 -> curved (-1) f -> curved (-1) g ->
  curved s (fun z => Rmin (f z) (g z)).
Proof.
  intros S F G. refine (convex_same _ _ _ (convex_curved (- s) _ ltac:(lra) (convex_max _ _ F G))).
  intros z. simpl. by_cases; nra.
Qed.

(** g rises, and lies above a tangent, at each value of u. *)
Lemma convex_composed (g u : R -> R) : convex u ->
  (forall m, exists s, 0 <= s /\ forall x, g (u m) + s * (u x - u m) <= g (u x)) ->
  convex (fun z => g (u z)).
Proof.
  intros U G x y t T. destruct (G (t * x + (1 - t) * y)) as (s & S & K). specialize (U x y t T).
  pose proof (Rmult_le_compat_l t _ _ ltac:(lra) (K x)).
  pose proof (Rmult_le_compat_l (1 - t) _ _ ltac:(lra) (K y)).
  apply (Rmult_le_compat_l s _ _ S) in U. lra.
Qed.

Lemma exp_tangent m x : exp m + exp m * (x - m) <= exp x.
Proof.
  replace (exp x) with (exp m * exp (x - m)) by (rewrite <- exp_plus; f_equal; ring).
  pose proof (exp_ineq1_le (x - m)). pose proof (exp_pos m). nra.
Qed.
Lemma convex_exp u : convex u -> convex (fun z => exp (u z)).
Proof.
  intros U. apply (convex_composed exp u U). intros m. exists (exp (u m)).
  split; [left; apply exp_pos|intros; apply exp_tangent].
Qed.

Lemma ln_monotone x y : 0 < x -> x <= y -> ln x <= ln y.
Proof. intros X [L| ->]; [left; now apply ln_increasing|lra]. Qed.

Lemma softplus_tangent m x : ln (1 + exp m) + exp m / (1 + exp m) * (x - m) <= ln (1 + exp x).
Proof.
  pose proof (exp_pos m). set (k := exp m / (1 + exp m) * (x - m)).
  assert (K : (1 + exp m) * k = exp m * (x - m)) by (unfold k; field; lra). clearbody k.
  pose proof (exp_pos k). rewrite <- (ln_exp k), <- ln_mult by lra. apply ln_monotone; [nra|].
  pose proof (exp_tangent k 0) as A. pose proof (exp_tangent (m + k) x) as B.
  rewrite exp_0 in A. rewrite exp_plus in B. apply (f_equal (Rmult (exp k))) in K. lra.
Qed.
Lemma convex_softplus u : convex u -> convex (fun z => ln (1 + exp (u z))).
Proof.
  intros U. apply (convex_composed (fun x => ln (1 + exp x)) u U). intros m. eexists.
  split; [|intros; apply softplus_tangent]. pose proof (exp_pos (u m)). left.
  apply Rdiv_lt_0_compat; lra.
Qed.

Theorem softplus x : Rmax 0 x + 0 <= ln (1 + exp x) <= Rmax 0 x + 7 / 10.
Proof.
  assert (Two : 2 <= exp (7 / 10)).
  { assert (Halving : forall y a b, 0 <= a /\ b <= a * a -> a <= exp (y / 2) -> b <= exp y).
    { intros y a b A E. replace y with (y / 2 + y / 2) by field. rewrite exp_plus. nra. }
    apply (Halving _ (14160 / 10000)); [lra|]. apply (Halving _ (119 / 100)); [lra|].
    apply (Halving _ (109089 / 100000)); [lra|]. apply (Halving _ (104446 / 100000)); [lra|].
    apply (Halving _ (102199 / 100000)); [lra|]. apply (Halving _ (1 + 7 / 640)); [lra|].
    eapply Rle_trans; [|apply exp_ineq1_le]. lra. }
  pose proof (exp_pos x). pose proof exp_0.
  assert (exp 0 <= exp (Rmax 0 x) /\ exp x <= exp (Rmax 0 x) /\ exp (Rmax 0 x) <= 1 + exp x).
  { unfold Rmax. destruct (Rle_dec 0 x);
      [pose proof (exp_ineq1_le x)|pose proof (exp_increasing x 0)]; lra. }
  rewrite Rplus_0_r. split; [rewrite <- (ln_exp (Rmax 0 x))|rewrite <- (ln_exp (Rmax 0 x + _)),
    exp_plus];
    apply ln_monotone; nra.
Qed.
Lemma softplus_nonnegative x : 0 <= ln (1 + exp x).
Proof. pose proof (softplus x). pose proof (Rmax_l 0 x). lra. Qed.

Lemma convex_abs_affine u : convex u -> curved (-1) u -> convex (fun z => Rabs (u z)).
Proof.
  intros U V. refine (convex_same _ _ _ (convex_max _ _ U V)). intros z. simpl. by_cases; lra.
Qed.
Lemma convex_abs_nonnegative u : convex u -> (forall z, 0 <= u z) -> convex (fun z => Rabs (u z)).
Proof. intros U N. refine (convex_same _ _ _ U). intros z. now rewrite Rabs_pos_eq. Qed.

Lemma power_tangent m k : 0 <= m -> exists s, 0 <= s /\ forall x, 0 <= x ->
  m ^ k + s * (x - m) <= x ^ k.
Proof.
  intros M. induction k as [|k (s & S & IH)]; [exists 0; split; intros; simpl; lra|].
  exists (m ^ k + s * m). split; [pose proof (pow_le m k M); nra|]. intros x X.
  pose proof (Rmult_le_compat_l x _ _ X (IH x X)).
  assert (0 <= s * ((x - m) * (x - m))) by (apply Rmult_le_pos; [easy|apply Rle_0_sqr]). simpl. lra.
Qed.
Lemma convex_power u k : convex (fun z => Rabs (u z)) -> (forall z, 0 <= u z ^ k) ->
  convex (fun z => u z ^ k).
Proof.
  intros U N. apply (convex_same (fun z => Rabs (u z) ^ k));
    [intros z; now rewrite RPow_abs, Rabs_pos_eq|].
  apply (convex_composed (fun x => x ^ k) _ U). intros m.
  destruct (power_tangent (Rabs (u m)) k (Rabs_pos _)) as (s & S & K). eauto using Rabs_pos.
Qed.
Lemma even_power_nonnegative x k : Nat.even k = true -> 0 <= x ^ k.
Proof. intros [j ->]%Nat.even_spec. rewrite pow_mult. apply pow_le. nra. Qed.

(** As the kernel computes it in a claim, without the sign of u. *)
Lemma huber_by_sides u knee : huber u knee = u ^ 2 - Rmax (Rmax 0 (u - knee)) (- u - knee) ^ 2.
Proof.
  unfold huber. do 2 f_equal. unfold Rabs, Rmax.
  destruct (Rcase_abs _), (Rle_dec 0 (u - knee)); repeat destruct (Rle_dec _ _); lra.
Qed.
Lemma convex_huber u knee :
  convex (fun z => Rabs (u z)) -> 0 <= knee -> convex (fun z => huber (u z) knee).
Proof.
  intros U K. apply (convex_same (fun z => Rabs (u z) ^ 2 - Rmax 0 (Rabs (u z) - knee) ^ 2));
    [intros z; now rewrite pow2_abs|].
  apply (convex_composed (fun x => x ^ 2 - Rmax 0 (x - knee) ^ 2) _ U). intros m.
  pose proof (Rabs_pos (u m)). set (a := Rabs (u m)) in *. clearbody a. clear U.
  exists (2 * Rmin a knee).
  split; [by_cases; lra|]. intros x. generalize (Rabs (u x)). intros b.
  pose proof (Rle_0_sqr (a - b)). pose proof (Rle_0_sqr (b - knee)). unfold Rsqr in *.
  by_cases; nra.
Qed.
Lemma huber_nonnegative u knee : 0 <= knee -> 0 <= huber u knee.
Proof. intros K. unfold huber, Rmax. destruct (Rle_dec _ _); by_cases; nra. Qed.

Lemma max_nonnegative x y : 0 <= x + y -> 0 <= Rmax x y.
Proof. by_cases; lra. Qed.
Lemma quotient_nonnegative x y : 0 <= x -> 0 <= / y -> 0 <= x / y.
Proof. apply Rmult_le_pos. Qed.

(** How a comparison of constants is proved. Numerics.v widens it to exp, ln and sqrt. *)
Ltac of_constants := settle.

Ltac nonnegative :=
  first [of_constants |
  lazymatch goal with
  | |- 0 <= exp _ => left; apply exp_pos
  | |- 0 <= ln (1 + exp _) => apply softplus_nonnegative
  | |- 0 <= Rabs _ => apply Rabs_pos
  | |- 0 <= huber _ _ => apply huber_nonnegative; of_constants
  | |- 0 <= _ ^ _ => first [apply even_power_nonnegative; reflexivity | apply pow_le; nonnegative]
  | |- 0 <= Rmax _ _ =>
    first [ refine (Rle_trans _ _ _ _ (Rmax_l _ _)); nonnegative
          | refine (Rle_trans _ _ _ _ (Rmax_r _ _)); nonnegative | apply max_nonnegative; settle ]
  | |- 0 <= _ + _ => apply Rplus_le_le_0_compat; nonnegative
  | |- 0 <= _ * _ => apply Rmult_le_pos; nonnegative
  | |- 0 <= _ / _ => apply quotient_nonnegative; nonnegative
  end].

Ltac for_any_margin := let z := fresh "z" in intros z; cbv beta; also_over z.

Ltac convexity :=
  let magnitude := first [ apply convex_abs_affine; convexity
                         | apply convex_abs_nonnegative;
                           [convexity | for_any_margin; nonnegative] ] in
  let outer s lemma := refine (convex_curved s _ _ lemma); [of_constants | ..] in
  cbv beta;
  lazymatch goal with
  | |- convex ?f => apply curved_convex; change (curved 1 (fun z => f z)); cbv beta; convexity
  | |- curved ?s ?f =>
    first [apply curved_quadratic; for_any_margin; settle |
    lazymatch f with
    | fun _ => ?c => intros ? ? ? ?; right; ring
    | fun z => @?g z + @?h z => apply (curved_plus s g h); convexity
    | fun z => @?g z - @?h z => apply (curved_minus s g h); convexity
    | fun z => - @?g z => apply (curved_opposite s g); convexity
    | fun z => ?c * @?g z => apply (curved_left s c g); convexity
    | fun z => @?g z * ?c => apply (curved_right s c g); convexity
    | fun z => @?g z / ?c => apply (curved_right s (/ c) g); convexity
    | fun z => @?g z ^ 1 => apply (curved_first_power s g); convexity
    | fun z => Rmin (@?g z) (@?h z) => apply (curved_min s g h); [of_constants | convexity ..]
    | fun z => Rmax (@?g z) (@?h z) => outer s uconstr:(convex_max g h _ _); convexity
    | fun z => exp (@?g z) => outer s uconstr:(convex_exp g _); convexity
    | fun z => ln (1 + exp (@?g z)) => outer s uconstr:(convex_softplus g _); convexity
    | fun z => Rabs (@?g z) => apply convex_curved; [of_constants | magnitude]
    | fun z => @?g z ^ ?k =>
      outer s uconstr:(convex_power g k _ _); [magnitude | for_any_margin; nonnegative]
    | fun z => huber (@?g z) ?k => outer s uconstr:(convex_huber g k _ _);
      [magnitude | of_constants]
    | _ => intros ? ? ? ?; right; unfold Rdiv; ring
    end]
  end.

(** Tells the cell what the lemma softplus says of each ln (1 + exp x) in the goal. *)
Ltac enclose_softplus :=
  lazymatch goal with |- ?G => let H := unfolded G in change H end;
  repeat match goal with
  | |- context [ln (1 + exp ?x)] =>
    lazymatch goal with
    | _ : enclosures ?l |- _ => lazymatch l with context [(_, ln (1 + exp x))] => fail | _ =>
      idtac end
    | _ => idtac
    end; enclose (softplus x)
  end.
