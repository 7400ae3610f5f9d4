(** Convex functions of one variable. *)
From Coq Require Import Lra Classical.
From Verifier Require Import Definitions.

Definition neg_subgradient (f : R -> R) (z a : R) : Prop := forall x, f z + a * z <= f x + a * x.

Ltac by_cases :=
  unfold Rmax, Rmin, Rabs in *;
  repeat match goal with
  | |- context [Rle_dec ?a ?b] => destruct (Rle_dec a b)
  | |- context [Rlt_dec ?a ?b] => destruct (Rlt_dec a b)
  | |- context [Rcase_abs ?a] => destruct (Rcase_abs a)
  | H : context [Rle_dec ?a ?b] |- _ => destruct (Rle_dec a b)
  | H : context [Rcase_abs ?a] |- _ => destruct (Rcase_abs a)
  end.

Lemma convex_same f g : (forall z, f z = g z) -> convex f -> convex g.
Proof. intros E C x y t T. rewrite <- !E. now apply C. Qed.

Lemma convex_along f z d : convex f -> convex (fun h => f (z + h * d)).
Proof.
  intros C x y t T.
  replace (z + _ * d) with (t * (z + x * d) + (1 - t) * (z + y * d)) by ring. now apply C.
Qed.

Lemma chord f a b c : convex f -> a < b < c -> (f b - f a) * (c - b) <= (f c - f b) * (b - a).
Proof.
  intros C H. set (t := (c - b) / (c - a)).
  assert (T : t * (c - a) = c - b) by (unfold t; field; lra).
  specialize (C a c t ltac:(split; nra)). replace (t * a + (1 - t) * c) with b in C by lra.
  apply (Rmult_le_compat_r (c - a)) in C; [|lra].
  replace ((t * f a + (1 - t) * f c) * (c - a)) with ((c - b) * f a + (b - a) * f c) in C
    by (unfold t; field; lra). lra.
Qed.

(** Any two sets of reals, one below the other, have a number between them. *)
Lemma sandwich (L U : R -> Prop) : (exists x, L x) -> (exists y, U y) ->
  (forall x y, L x -> U y -> x <= y) -> exists s, is_supremum L s /\ forall y, U y -> s <= y.
Proof.
  intros Lx [y Uy] H. destruct (completeness L)
    as (s & Above & Least); [exists y; intros x K; auto|easy|].
  exists s. repeat split; auto. intros z Uz. apply Least. intros x K. auto.
Qed.

(** Along d, f starts with a slope of at most -a d. *)
Definition starts (f : R -> R) z d a : Prop := forall eps, 0 < eps ->
  exists del, 0 < del /\ forall h, 0 < h <= del -> f (z + h * d) - f z <= h * (eps - a * d).

Lemma right_slope f z : convex f -> exists a, neg_subgradient f z a /\ starts f z 1 a.
Proof.
  intros C. set (chords := fun (side : R -> Prop) a => exists h, side h /\ a * h = f z - f (z + h)).
  assert (Has : forall (side : R -> Prop) h, side h -> h <> 0 ->
    chords side ((f z - f (z + h)) / h))
    by (intros side h S N; exists h; split; [easy|now field]).
  destruct (sandwich (chords (Rlt 0)) (chords (Rgt 0))) as (a & [Above Least] & Below).
  1, 2: eexists; first [apply (Has _ 1); lra | apply (Has _ (-1)); lra].
  { intros x y (h & H & X) (k & K & Y). pose proof (chord f (z + k) z (z + h) C ltac:(lra)) as S.
    replace (f (z + k)) with (f z - y * k) in S by lra.
    replace (f (z + h)) with (f z - x * h) in S by lra.
    apply (Rmult_le_reg_r (h * - k)); nra. }
  exists a. split.
  - intros x. destruct (Req_dec x z) as [->|N]; [lra|].
    pose proof (fun side S => Has side (x - z) S ltac:(lra)) as K.
    replace (z + (x - z)) with x in K by ring.
    assert ((f z - f x) / (x - z) * (x - z) = f z - f x) by (field; lra).
    destruct (Rlt_dec z x); [pose proof (Above _ (K (Rlt 0) ltac:(lra)))
       |pose proof (Below _ (K (Rgt 0) ltac:(lra)))]; nra.
  - intros eps E. destruct (classic (exists s, chords (Rlt 0) s /\ a - eps < s))
      as [(s & (del & D & Q) & S)|N].
    + exists del. split; [easy|]. rewrite Rmult_1_r.
      intros h [H [L| ->]]; rewrite Rmult_1_r; [|nra].
      pose proof (chord f z (z + h) (z + del) C ltac:(lra)) as K.
      replace (f (z + del)) with (f z - s * del) in K by lra.
      assert (f (z + h) - f z <= - s * h) by (apply (Rmult_le_reg_r del); lra). nra.
    + assert (a <= a - eps); [|lra]. apply Least. intros s S. apply Rnot_lt_le. intro. apply N.
      eauto.
Qed.

Lemma has_neg_subgradient f z : convex f -> exists a, neg_subgradient f z a.
Proof. intros (a & P & _)%(right_slope f z). now exists a. Qed.

(** The negative subgradient that belongs to the side on which d points. *)
Lemma one_sided_neg_subgradient f z d : convex f -> exists a, neg_subgradient f z a /\ starts f z d a.
Proof.
  intros C. destruct (Req_dec d 0) as [->|N].
  - destruct (has_neg_subgradient f z C) as [a P]. exists a. split; [easy|]. intros eps E. exists 1.
    split; [lra|]. intros h H. rewrite Rmult_0_r, Rplus_0_r. nra.
  - destruct (right_slope _ 0 (convex_along f z d C)) as (a & P & S). exists (a / d). split.
    + intros x. specialize (P ((x - z) / d)). cbv beta in P.
      replace (z + 0 * d) with z in P by ring.
      replace (z + (x - z) / d * d) with x in P by now field.
      unfold Rdiv in *. lra.
    + intros eps E. destruct (S eps E) as (del & D & K). exists del. split; [easy|]. intros h H%K.
      rewrite Rplus_0_l, !Rmult_1_r, Rmult_0_l, Rplus_0_r in H.
      now replace (a / d * d) with a by now field.
Qed.

Lemma neg_subgradient_bounds_below f z : neg_subgradient f z 0 -> bounded_below f.
Proof. intros P. exists (f z). intros x. specialize (P x). lra. Qed.

(** Between two points, f changes no faster than the negative subgradients there allow. *)
Lemma convex_lipschitz f r : convex f ->
  exists L, 0 < L /\ forall x y, - r <= x <= r -> - r <= y <= r -> f x - f y <= L * Rabs (x - y).
Proof.
  intros C. destruct (has_neg_subgradient f (- r - 1) C) as [a A], (has_neg_subgradient f (r + 1) C) as [b B].
  exists (Rabs a + Rabs b + 1). split; [by_cases; lra|]. intros x y X Y.
  destruct (has_neg_subgradient f x C) as [c K].
  assert (c <= a) by (pose proof (A x); pose proof (K (- r - 1)); nra).
  assert (b <= c) by (pose proof (B x); pose proof (K (r + 1)); nra).
  specialize (K y). clear A B C X Y. by_cases; nra.
Qed.

Lemma lipschitz_continuous f x L : 0 < L ->
  (forall y, Rabs (y - x) <= 1 -> Rabs (f y - f x) <= L * Rabs (y - x)) -> continuity_pt f x.
Proof.
  intros HL K eps E. exists (Rmin 1 (eps / L)).
  split; [apply Rmin_pos; [lra|now apply Rdiv_lt_0_compat]|]. intros y [_ H]. simpl in *.
  unfold R_dist in *. apply Rmin_Rgt_l in H as [? ?]. specialize (K y ltac:(lra)).
  assert (eps / L * L = eps) by (field; lra). nra.
Qed.

Lemma convex_continuous f x : convex f -> continuity_pt f x.
Proof.
  intros (L & HL & K)%(convex_lipschitz f (Rabs x + 1)). apply (lipschitz_continuous f x L HL).
  intros y Y. assert (- (Rabs x + 1) <= x <= Rabs x + 1 /\ - (Rabs x + 1) <= y <= Rabs x + 1)
    as [A B]
    by (clear K; by_cases; lra).
  pose proof (K x y A B) as M. rewrite Rabs_minus_sym in M. pose proof (K y x B A). apply Rabs_le.
  lra.
Qed.

(** One point with both labels has a best margin. *)
Lemma both_labels f s t : convex f -> bounded_below f -> 0 < s -> 0 < t ->
  exists z, forall y, s * f z + t * f (- z) <= s * f y + t * f (- y).
Proof.
  intros C [m L] S T. set (g := fun z => s * f z + t * f (- z)).
  destruct (classic (exists c a, a <> 0 /\ neg_subgradient f c a)) as [(c & a & A & P)|Flat].
  2: { assert (K : forall x y, f x <= f y).
       { intros x y. destruct (has_neg_subgradient f x C) as [a P].
         destruct (Req_dec a 0) as [->|]; [|elim Flat; eauto].
         specialize (P y). lra. }
       exists 0. intros y. pose proof (K 0 y). pose proof (K (- 0) (- y)). nra. }
  set (u := Rmin s t). assert (U : 0 < u /\ u <= s /\ u <= t) by (unfold u; by_cases; lra).
  set (base := (s + t) * m + u * (f c + a * c - m)). set (k := u * Rabs a).
  assert (K : 0 < k) by (apply Rmult_lt_0_compat; [easy|now apply Rabs_pos_lt]).
  assert (Grows : forall y, base + k * Rabs y <= g y).
  { intros y. pose proof (P y). pose proof (P (- y)). pose proof (L y). pose proof (L (- y)).
    assert (E : f c + a * c - m + Rabs a * Rabs y <= (f y - m) + (f (- y) - m))
      by (clearbody u; clear K k; by_cases; lra).
    apply (Rmult_le_compat_l u) in E; [|lra]. unfold g, base, k.
    assert (0 <= (s - u) * (f y - m) /\ 0 <= (t - u) * (f (- y) - m))
      by (split; apply Rmult_le_pos; lra). lra. }
  clearbody base k. set (r := (g 0 - base) / k).
  assert (Rk : k * r = g 0 - base) by (unfold r; field; lra).
  clearbody r. assert (0 <= r)
    by (specialize (Grows 0); rewrite Rabs_R0 in Grows; clear - Grows K Rk; nra).
  destruct (continuity_ab_min g (- r) r) as (z & Least & _); [lra| |].
  { intros y _. apply convex_continuous. intros x x' l Hl. unfold g.
    pose proof (C x x' l Hl) as C1. pose proof (C (- x) (- x') l Hl) as C2.
    replace (- (l * x + (1 - l) * x')) with (l * - x + (1 - l) * - x') by ring.
    apply (Rmult_le_compat_l s) in C1; [|lra]. apply (Rmult_le_compat_l t) in C2; lra. }
  exists z. intros y. change (g z <= g y). destruct (Rle_dec (Rabs y) r) as [Y|Y].
  - apply Least. clear - Y. by_cases; lra.
  - specialize (Least 0 ltac:(lra)). specialize (Grows y). clear - Least Grows K Rk Y. nra.
Qed.

Lemma nonnegative_bounds_below {f} : (forall z, 0 <= f z) -> bounded_below f.
Proof. now exists 0. Qed.
