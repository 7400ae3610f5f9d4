(** The two ends of the error guarantee: a witness below it, and a dual above it. *)
From Coq Require Import Lra Lia.
From Verifier Require Import Definitions Vectors Convex Farkas Minimizers.

Definition least_risk b d phi D := Minimize (entries b d) (risk phi D) unconstrained.

Lemma error_between D v : each (fun a => 0 <= mass a) D -> 0 <= error D v <= sum mass D.
Proof.
  unfold error, mean. induction D as [|a D IH]; simpl; [lra|]. intros [? ?%IH].
  destruct (Rle_dec _ _); lra.
Qed.
Lemma error_at_most_1 d D v : distribution d D -> error D v <= 1.
Proof. intros [A <-]. apply error_between. rewrite each_in in *. intros a I. now apply A. Qed.

Theorem guarantee_exists b phi nu B : exists EG, is_guarantee b phi nu B EG.
Proof.
  apply (supremum_exists _ 0 1); [now left|].
  intros e [->|(d & D & [A _] & v & _ & ->)]; [lra|exact (error_at_most_1 _ _ _ A)].
Qed.

Section Ends.
Context {b : bias} {phi : R -> R} {nu B EG : R} (Is : is_guarantee b phi nu B EG).

Lemma guarantee_at_least_0 : 0 <= EG.
Proof. apply Is. now left. Qed.
Lemma guarantee_at_most_1 : EG <= 1.
Proof.
  apply Is. intros e [->|(d & D & [A _] & v & _ & ->)]; [lra|exact (error_at_most_1 _ _ _ A)].
Qed.
End Ends.

Definition admissible_by b d (nu B : R) D (r : list R) : Prop :=
  distribution d D /\ each (fun a => dot (point a) (point a) <= 1) D /\ length r = entries b d /\
  dot (firstn d r) (firstn d r) <= B * B /\ margin_error D r <= nu.

Theorem witness b phi nu B d D r e :
  one_errs (least_risk b d phi D) D false e -> admissible_by b d nu B D r ->
  forall EG, is_guarantee b phi nu B EG -> e <= EG.
Proof.
  intros (v & M & E) (A & Ball & Reference) EG Is. apply (Rle_trans _ _ _ E), Is. right.
  exists d, D.
  split; [repeat (split; [easy|]); now exists r|now exists v].
Qed.

(** * Jensen's inequality *)

Definition resultant : list atom -> list R :=
  fold_right (fun a => add (scale (mass a) (row_of a))) [].
Definition is_balanced n D : Prop := each (fun a => 0 <= mass a) D /\ agree n (resultant D) [].

Lemma zero_margins_are_best phi D u v : convex phi -> is_balanced (length v) D ->
  each (fun a => margin u a = 0) D -> risk phi D u <= risk phi D v /\ error D u = sum mass D.
Proof.
  intros [q P]%(has_neg_subgradient phi 0) [M A%agree_dot] Z. simpl in A.
  enough (risk phi D u <= risk phi D v + q * dot (resultant D) v /\ error D u = sum mass D) by nra.
  clear A. unfold risk, error, mean. induction D as [|a D IH]; simpl; [lra|].
  destruct M as [M Ms], Z as [-> Zs]. specialize (IH Ms Zs). specialize (P (margin v a)).
  rewrite dot_add, dot_scale, <- margin_is_level. destruct (Rle_dec 0 0); nra.
Qed.

Theorem jensen {phi} (C : convex phi) b d D e : is_balanced (entries b d) D /\ e <= sum mass D ->
  one_errs (least_risk b d phi D) D false e.
Proof.
  intros [A E]. set (u := repeat 0 (entries b d)).
  assert (L : length u = entries b d) by apply repeat_length.
  assert (Z : each (fun a => margin u a = 0) D).
  { apply each_in. intros a _. now rewrite margin_is_level, dot_commutes; apply dot_zeros. }
  exists u. split; [split; [easy|]; intros v [V _]; simpl in V;
    rewrite <- V in A|rewrite <- L in A];
    destruct (zero_margins_are_best phi D u _ C A Z); simpl; lra.
Qed.

(** The first two atoms are one point with both labels, which alone moves along the direction. *)
Theorem jensen_with_a_pair {phi} (C : convex phi) (L : bounded_below phi) b d sample direction e :
  let n := entries b d in
  match sample with [] | [_] => False | x :: y :: D =>
  is_balanced n D /\ e <= sum mass D /\ 0 < mass x /\ 0 < mass y /\
  agree n (add (row_of x) (row_of y)) [] /\ length direction = n /\
  margin direction x <> 0 /\ each (fun a => margin direction a = 0) D
  end -> one_errs (least_risk b d phi sample) sample false e.
Proof.
  destruct sample as [|x [|y D]]; try easy. intros n (A & E & X & Y & Opposite & N & Moves & Rests).
  destruct (both_labels phi _ _ C L X Y) as [z Best].
  set (u := scale (z / margin direction x) direction).
  assert (U : length u = n) by (unfold u; now rewrite scale_length).
  assert (Mirror : forall v, length v = n -> margin v y = - margin v x).
  { intros v V. rewrite <- V in Opposite. apply agree_dot in Opposite.
    rewrite dot_add, <- !margin_is_level in Opposite. simpl in Opposite. lra. }
  assert (Z : each (fun a => margin u a = 0) D).
  { rewrite each_in in *. intros a I. unfold u. rewrite margin_scale, (Rests a I). ring. }
  exists u. split; [split; [easy|]; intros v [V _]; simpl in V; fold n in V;
    rewrite <- V in A|rewrite <- U in A];
    destruct (zero_margins_are_best phi D u _ C A Z) as [K W]; unfold risk, error, mean in *; simpl.
  - unfold risk, mean. simpl. rewrite (Mirror u U), (Mirror v V).
    replace (margin u x) with z by (unfold u; rewrite margin_scale; now field).
    specialize (Best (margin v x)). lra.
  - rewrite W. repeat destruct (Rle_dec _ _); lra.
Qed.

(** * The reduction to four numbers *)

(** The optimality condition along one line, in place of a sum rule for subgradients. *)
Lemma descent phi (z d g : atom -> R) D eps : convex phi -> 0 < eps ->
  each (fun a => 0 <= mass a /\ (0 < mass a -> forall q, neg_subgradient phi (z a) q -> g a <= q * d a)) D ->
  exists del, 0 < del /\ forall h, 0 < h <= del ->
    mean D (fun a => phi (z a + h * d a)) - mean D (fun a => phi (z a)) <= h *
        (eps * sum mass D - mean D g).
Proof.
  intros C E. unfold mean. induction D as [|a D IH]; simpl; [exists 1; split; intros; lra|].
  intros [[M G] (far & Far & Rest)%IH]. destruct (one_sided_neg_subgradient phi (z a) (d a) C) as (q & Q & S).
  destruct (S eps E) as (near & Near & Own). exists (Rmin far near). split; [now apply Rmin_pos|].
  intros h H. pose proof (Rmin_l far near). pose proof (Rmin_r far near).
  specialize (Rest h ltac:(lra)). specialize (Own h ltac:(lra)). destruct M as [M|<-]; [|lra].
  specialize (G M q Q). assert (K : phi (z a + h * d a) - phi (z a) <= h * (eps - g a))
    by (clear - Own G H; nra).
  apply (Rmult_le_compat_l (mass a)) in K; lra.
Qed.

Lemma optimality b d phi D v r t mu g : convex phi -> sum mass D = 1 ->
  minimizer (least_risk b d phi D) v -> length r = entries b d ->
  each (fun a => 0 <= mass a /\ (0 < mass a ->
    forall q, neg_subgradient phi (margin v a) q -> g a <= q * (t * margin r a - mu * margin v a))) D ->
  mean D g <= 0.
Proof.
  intros C One [[L _] M] Lr F. apply Rnot_lt_le. intros G.
  destruct (descent phi (margin v) (fun a => t * margin r a - mu * margin v a) g D (mean D g / 2) C
      ltac:(lra) F)
    as (h & H & K).
  specialize (K h ltac:(lra)). rewrite One in K.
  specialize (M (add (scale (1 - h * mu) v) (scale (h * t) r))). simpl in M, L. unfold risk in M.
  replace (mean D (fun a => phi (margin (add _ _) a)))
    with (mean D (fun a => phi (margin v a + h * (t * margin r a - mu * margin v a)))) in M.
  - lapply M; [nra|]. split; [|easy]. rewrite add_length, !scale_length. simpl. lia.
  - apply sum_same. intros a _. rewrite margin_add, !margin_scale. do 2 f_equal. ring.
Qed.

(** Some predictor has all its margins within this bound, and at least 1 where the reference has. *)
Definition reach b (B : R) : R :=
  match b with with_bias => 2 * Rmax B 1 - 1 | without_bias => B end.

Lemma bounded_reference b d B r : 0 <= B -> length r = entries b d ->
  dot (firstn d r) (firstn d r) <= B * B -> exists u, length u = entries b d /\
  forall a, length (point a) = d -> label a = 1 \/ label a = -1 -> dot (point a) (point a) <= 1 ->
    - reach b B <= margin u a <= reach b B /\ (1 <= margin r a -> 1 <= margin u a).
Proof.
  intros HB L Norm. unfold margin. destruct b; simpl in *.
  2: { exists r. split; [easy|]. intros a <- Y X. pose proof (cauchy B _ _ HB Norm X).
       rewrite dot_app, skipn_all2 by lia. simpl. destruct Y as [-> | ->]; lra. }
  pose proof (Rmax_l B 1). pose proof (Rmax_r B 1). set (M := Rmax B 1) in *.
  set (w0 := dot [1] (skipn d r)).
  assert (Constant : forall c x, length x = d -> dot (x ++ [1]) (scale c (unit d)) = c).
  { intros c x <-. rewrite dot_commutes, dot_scale, dot_unit. unfold entry. rewrite nth_middle.
    ring. }
  assert (forall c, length (scale c (unit d)) = S d)
    by (intros; unfold unit; rewrite scale_length, app_length, repeat_length; simpl; lia).
  destruct (Rlt_dec (M - 1) w0); [exists (scale 1 (unit d))|
    destruct (Rlt_dec w0 (1 - M)); [exists (scale (-1) (unit d))|exists r]];
  (split; [easy|]); intros a D Y X; pose proof (cauchy M (firstn d r) _ ltac:(lra) ltac:(nra) X);
  rewrite ?(Constant _ _ D), dot_app, D; fold w0; destruct Y as [-> | ->]; lra.
Qed.

Lemma noisy_mass D r x : (forall a, In a D -> 0 <= mass a) -> In x D -> margin r x < 1 ->
  mass x <= margin_error D r.
Proof.
  intros M (D1 & D2 & ->)%in_split Low. apply each_in, each_app in M as [M1 [_ M2]].
  assert (N : forall D, each (fun a => 0 <= mass a) D -> 0 <= margin_error D r).
  { unfold margin_error, mean. induction D as [|a D IH]; simpl; [lra|]. intros [? ?%IH].
    destruct (Rlt_dec _ _); lra. }
  apply N in M2. unfold margin_error, mean in *. clear N. induction D1 as [|a D1 IH]; simpl.
  - destruct (Rlt_dec _ _); lra.
  - destruct M1 as [? ?%IH]. destruct (Rlt_dec _ _); lra.
Qed.

(** At each margin z, with each negative subgradient q there, 1{z <= 0} <= base + q (tilt - mu z). *)
Definition covers_errors (phi : R -> R) (mu base tilt : R) : Prop :=
  forall z q, neg_subgradient phi z q -> (if Rle_dec z 0 then 1 else 0) <= base + q * (tilt - mu * z).

Theorem reduction b phi nu B a kappa t mu bound noisy far back : convex phi ->
  covers_errors phi mu a t -> covers_errors phi mu a far ->
    nu = 0 \/ covers_errors phi mu noisy back ->
  noisy = a + kappa /\ far = t * reach b B /\ back = - far /\
  0 <= B /\ 0 <= kappa /\ a + kappa * nu <= bound /\ (0 <= bound \/ 0 <= a /\ 0 <= nu) ->
  forall EG, is_guarantee b phi nu B EG -> EG <= bound.
Proof.
  intros C Near Far Noisy (-> & -> & -> & HB & Kappa & Bound & Nu) EG Is. apply Is.
  intros e [->|(d & D & ((Atoms & One) & Ball & r & Lr & Norm & Noise) & v & M & ->)].
  { destruct Nu; nra. }
  destruct (bounded_reference b d B r HB Lr Norm) as (u & Lu & Reference).
  set (g := fun x => (if Rle_dec (margin v x) 0 then 1 else 0) - a - kappa *
      (if Rlt_dec (margin r x) 1 then 1 else 0)).
  assert (G : mean D g = error D v - a * sum mass D - kappa * margin_error D r).
  { unfold error, margin_error, mean, g. clear.
    induction D as [|x D IH]; simpl; rewrite ?IH; ring. }
  enough (mean D g <= 0) by (rewrite One in G; nra).
  apply (optimality b d phi D v u t mu g C One M Lu). rewrite each_in in *. intros x I.
  destruct (Atoms x I) as (Lx & Y & Mass). split; [easy|]. intros Heavy q Q.
  destruct (Reference x Lx Y (Ball x I)) as [Within Clean]. specialize (Near _ _ Q).
  specialize (Far _ _ Q).
  unfold g. set (K := reach b B) in *. destruct (Rlt_dec (margin r x) 1) as [Low|High].
  - destruct Noisy as [->|Noisy].
    + enough (mass x <= margin_error D r) by lra. now apply noisy_mass; [intros; apply Atoms| |].
    + specialize (Noisy _ _ Q). clear - Within Far Noisy Kappa. destruct (Rle_dec 0 (q * t)); nra.
  - specialize (Clean ltac:(lra)). clear - Within Clean Near Far. destruct (Rle_dec 0 (q * t)); nra.
Qed.
