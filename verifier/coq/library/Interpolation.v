(** Every convex loss at once: what is known of its values and slopes at finitely many points. *)
From Coq Require Import Lra Lia Classical.
From Verifier Require Import Definitions Formulas Cells Vectors.
From Verifier Require Import Convex Duality Minimizers Guarantees.
From Verifier Require Import Curvature Slopes Existence.

Definition is_slope (phi : R -> R) (z s : R) : Prop := neg_subgradient phi z (- s).
Definition are_slopes phi : list (R * R) -> Prop := each (fun '(z, s) => is_slope phi z s).

Lemma some_slope {phi} (C : convex phi) z : exists s, is_slope phi z s.
Proof.
  destruct (has_neg_subgradient phi z C) as [q P]. exists (- q). unfold is_slope. now rewrite Ropp_involutive.
Qed.

(** Of points, each with a slope and a value. *)
Definition interpolable (points : list (R * R * R)) : Prop :=
  each (fun '(z, s, f) => each (fun '(x, t, g) => (z < x -> s <= t) /\ f + s * (x - z) <= g) points)
      points.

Theorem interpolation phi points :
  are_slopes phi points -> interpolable (map (fun '(z, s) => (z, s, phi z)) points).
Proof.
  unfold are_slopes, interpolable. rewrite !each_in. intros H ? ([z s] & <- & P%H)%in_map_iff.
  apply each_in. intros ? ([x t] & <- & Q%H)%in_map_iff. specialize (P x). specialize (Q z).
  split; [intros; nra|lra].
Qed.

Definition descends (at_zero : R) (points : list (R * R)) : Prop :=
  at_zero < 0 /\ each (fun '(z, s) => z = 0 -> s = at_zero) points.
Lemma calibrated_slopes {phi} :
  calibrated phi -> forall s points, are_slopes phi ((0, s) :: points) -> descends s points.
Proof.
  intros (t & D & Falls) s points [P Rest]. apply (neg_subgradient_is_derivative _ _ _ _ D) in P.
  split; [lra|].
  unfold are_slopes in Rest. rewrite each_in in *. intros [z u] Q%Rest ->.
  apply (neg_subgradient_is_derivative _ _ _ _ D) in Q. lra.
Qed.

(** * At a minimizer, some slopes balance *)

(** One term of a sum may be replaced by a tangent, and the minimizer stays one. *)
Lemma tangent_for_a_term n phi H p row v :
  convex phi -> jointly_convex n H -> 0 <= p -> length v = n ->
  (forall u, length u = n -> H v + p * phi (dot row v) <= H u + p * phi (dot row u)) ->
  exists s, is_slope phi (dot row v) s /\ forall u, length u = n ->
    H v + p * s * dot row v <= H u + p * s * dot row u.
Proof.
  intros C Joint [P|<-] V Least; set (z := dot row v) in *.
  2: { destruct (some_slope C z) as [s S]. exists s. split; [easy|]. intros u U%Least. lra. }
  assert (Towards : forall u, length u = n ->
    exists s, is_slope phi z s /\ H v - H u <= p * s * (dot row u - z)).
  { intros u U. destruct (one_sided_neg_subgradient phi z (dot row u - z) C) as (q & Q & Starts). exists (- q).
    split; [unfold is_slope; now rewrite Ropp_involutive|]. apply Rnot_lt_le. intros N.
    set (excess := H v - H u - p * - q * (dot row u - z)).
    assert (E : p * (excess / (2 * p)) = excess / 2) by (field; lra).
    destruct (Starts (excess / (2 * p)))
      as (del & Del & Step); [apply Rdiv_lt_0_compat; unfold excess; lra|].
    assert (exists h, 0 < h <= del /\ h <= 1) as (h & Short & Unit)
      by (exists (Rmin del 1); by_cases; lra).
    specialize (Step h Short). specialize (Least (mix h u v) (mix_length _ _ _ _ U V)).
    specialize (Joint u v h U V ltac:(lra)).
    rewrite dot_mix in Least. replace (h * dot row u + _) with (z + h * (dot row u - z)) in Least
      by (unfold z; ring).
    apply (Rmult_le_compat_l p) in Step; [|lra]. apply (f_equal (Rmult h)) in E.
    assert (0 < h * excess) by (apply Rmult_lt_0_compat; unfold excess; lra).
    generalize dependent (excess / (2 * p)).
    unfold excess in *. intros. lra. }
  set (chord_at := fun (side : R -> Prop) s => exists t, side t /\ s * t = phi (z + t) - phi z).
  set (needed := fun (side : R -> Prop) s => exists u, length u = n /\ side (dot row u - z) /\
    p * s * (dot row u - z) = H v - H u).
  assert (Chord : forall (side : R -> Prop) t, side t -> t <> 0 ->
    chord_at side ((phi (z + t) - phi z) / t))
    by (intros side t S N; exists t; split; [easy|now field]).
  destruct (sandwich (fun s => chord_at (Rgt 0) s \/ needed (Rlt 0) s)
      (fun s => chord_at (Rlt 0) s \/ needed (Rgt 0) s))
    as (s & [Lower _] & Upper).
  1, 2: eexists; left; first [apply (Chord _ 1); lra|apply (Chord _ (-1)); lra].
  { intros x y [(t & T & X)|(u & U & T & X)] [(k & K & Y)|(w & W & K & Y)].
    - destruct (some_slope C z) as [s S]. pose proof (S (z + t)). pose proof (S (z + k)).
      apply Rle_trans with s; nra.
    - destruct (Towards w W) as (s & S & B). specialize (S (z + t)). apply Rle_trans with s; [nra|].
      apply (Rmult_le_reg_l (p * (z - dot row w))); nra.
    - destruct (Towards u U) as (s & S & B). specialize (S (z + k)). apply Rle_trans with s; [|nra].
      apply (Rmult_le_reg_l (p * (dot row u - z))); nra.
    - set (a := dot row u - z) in *. set (b := dot row w - z) in *. set (t := - b / (a - b)).
      assert (E : t * (a - b) = - b) by (unfold t; field; lra). clearbody t.
      assert (0 < t < 1) by (clear - E T K; nra).
      specialize (Least (mix t u w) (mix_length _ _ _ _ U W)).
      specialize (Joint u w t U W ltac:(lra)).
      rewrite dot_mix in Least. replace (t * dot row u + _) with z in Least
        by (unfold a, b in E; lra).
      apply (Rmult_le_reg_l (p * (t * a))); [repeat apply Rmult_lt_0_compat; lra|].
      apply (f_equal (Rmult t)) in X. apply (f_equal (Rmult (1 - t))) in Y.
      apply (f_equal (Rmult (p * y))) in E. lra. }
  exists s. split.
  - intros x. destruct (Req_dec x z) as [->|N]; [lra|].
    pose proof (fun side S => Chord side (x - z) S ltac:(lra)) as K.
    replace (z + (x - z)) with x in K by ring.
    assert ((phi x - phi z) / (x - z) * (x - z) = phi x - phi z) by (field; lra).
    destruct (Rlt_dec z x); [pose proof (Upper _ (or_introl (K (Rlt 0) ltac:(lra))))
       |pose proof (Lower _ (or_introl (K (Rgt 0) ltac:(lra))))]; nra.
  - intros u U. destruct (Req_dec (dot row u) z)
      as [E|N]; [specialize (Least u U); rewrite E in *; lra|].
    set (x := (H v - H u) / (p * (dot row u - z))).
    assert (X : p * x * (dot row u - z) = H v - H u) by (unfold x; field; lra).
    enough (0 <= p * ((s - x) * (dot row u - z))) by lra. apply Rmult_le_pos; [lra|].
    destruct (Rlt_dec z (dot row u)).
    + assert (x <= s) by (apply Lower; right; exists u; repeat split; easy || lra). nra.
    + assert (s <= x) by (apply Upper; right; exists u; repeat split; easy || lra). nra.
Qed.

Fixpoint gradient (rows : list (R * list R)) (slopes : list R) : list R :=
  match rows, slopes with (p, row) :: rest, s :: more =>
    add (scale (p * s) row) (gradient rest more) | _, _ => [] end.
Definition level_of (rows : list (R * list R)) (i : nat) v : R := dot (snd (nth i rows (0, []))) v.
Definition at_levels (rows : list (R * list R)) (v slopes : list R) :=
  combine (map (fun r => dot (snd r) v) rows) slopes.

Lemma no_slope_agrees n : forall c, (forall u, length u = n -> dot c u = 0) -> agree n c [].
Proof.
  induction n as [|n IH]; intros c H; [easy|]. split.
  - specialize (H (1 :: repeat 0 n) (f_equal S (repeat_length _ _))).
    destruct c; simpl in *; [easy|].
    rewrite dot_commutes, dot_zeros in H. lra.
  - apply IH. intros u U. specialize (H (0 :: u) (f_equal S U)). destruct c; simpl in *; lra.
Qed.

Lemma sum_rule n phi v rows :
  convex phi -> length v = n -> each (fun '(p, _) => 0 <= p) rows -> forall c,
  (forall u, length u = n -> total phi rows v + dot c v <= total phi rows u + dot c u) ->
  exists slopes, length slopes = length rows /\ are_slopes phi (at_levels rows v slopes) /\
    forall u, length u = n -> dot c u + dot (gradient rows slopes) u = 0.
Proof.
  intros C V. induction rows as [|[p row] rows IH]; intros Weights c Least.
  { exists []. repeat split. intros u U.
    pose proof (fun t => Least _ (moved_length n v u t V U)) as K.
    pose proof (K 1) as A. pose proof (K (-1)) as B. rewrite dot_moved in A, B. unfold total in *.
    simpl in *. lra. }
  destruct Weights as [P Weights].
  destruct (tangent_for_a_term n phi (fun u => total phi rows u + dot c u) p row v C)
    as (s & S & Still); try easy.
  - intros u w t U W T. pose proof (proj1 (total_bends n false rows C I Weights) u w t U W T).
    rewrite dot_mix. lra.
  - intros u U%Least. unfold total in *. simpl in U. lra.
  - destruct (IH Weights (moved c row (p * s)))
      as (slopes & L & All & Zero); [intros u U%Still; rewrite !moved_dot; lra|].
    exists (s :: slopes). split; [simpl; congruence|]. split; [now split|]. intros u U%Zero.
    rewrite moved_dot in U. simpl. rewrite dot_add, dot_scale. lra.
Qed.

Lemma listed_entries v : forall Q : list R -> Prop, Q v -> some_entries (length v) Q.
Proof. induction v as [|x v IH]; intros Q H; [exact H|]. exists x. now apply IH. Qed.

Definition noisy_rows (rate : R) (D : list atom) : list (R * list R) :=
  map (fun a => ((1 - rate) * mass a, row_of a)) D ++ map
      (fun a => (rate * mass a, scale (-1) (row_of a))) D.
Lemma noisy_is_total phi rate D v :
  total phi (noisy_rows rate D) v = risk (fun z => (1 - rate) * phi z + rate * phi (- z)) D v.
Proof.
  assert (App : forall l m, total phi (l ++ m) v = total phi l v + total phi m v)
    by (unfold total; induction l as [|x l IH]; intros; simpl; rewrite ?IH; ring).
  unfold noisy_rows. rewrite App. clear App. unfold total, risk, mean.
  induction D as [|a D IH]; simpl; [ring|].
  rewrite <- IH, dot_scale, margin_is_level.
  replace (-1 * dot (row_of a) v) with (- dot (row_of a) v) by ring. ring.
Qed.

Section AnyLoss.
Context {phi : R -> R} {n : nat} {F : list R -> R} {rows : list (R * list R)}.
Let P := Minimize n F unconstrained.
Context (C : convex phi) (Same : forall v, total phi rows v = F v) (Weights :
  each (fun '(p, _) => 0 <= p) rows).

Theorem balancing_slopes {v} : minimizer P v -> some_entries (length rows) (fun slopes =>
  are_slopes phi (at_levels rows v slopes) /\ agree n (gradient rows slopes) []).
Proof.
  intros [[V _] M]. destruct (sum_rule n phi v rows C V Weights []) as (slopes & <- & All & Zero).
  - intros u U. specialize (M u (conj U I)). simpl in *. rewrite !Same. lra.
  - apply listed_entries. split; [easy|]. apply no_slope_agrees. intros u U%Zero. simpl in U. lra.
Qed.

Let as_total : has_minimizer (Minimize n (total phi rows) unconstrained) -> has_minimizer P.
Proof.
  intros (v & V & M). exists v. split; [easy|]. intros u U%M. simpl in *. now rewrite <- !Same.
Qed.

Theorem unbalanced : ~ has_minimizer P -> ~ agree n (gradient rows (map (fun _ => 1) rows)) [].
Proof.
  intros None Balanced. apply None, as_total. exists (repeat 0 n).
  split; [split; [apply repeat_length|easy]|].
  intros u [U _]. simpl in *. rewrite <- U in Balanced. apply agree_dot in Balanced.
  simpl in Balanced.
  destruct (has_neg_subgradient phi 0 C) as [q Q].
  enough (total phi rows (repeat 0 n) <= total phi rows u + q * dot
      (gradient rows (map (fun _ => 1) rows)) u) by nra.
  clear - Weights Q. unfold total. induction rows as [|[p row] l IH]; simpl; [lra|].
  destruct Weights as [W K%IH].
  rewrite dot_add, dot_scale, (dot_commutes row), dot_zeros. specialize (Q (dot row u)). nra.
Qed.

Lemma optimum_nonnegative {x} : (forall z, 0 <= phi z) -> is_optimum P x -> 0 <= x.
Proof.
  intros N O. apply O. intros y (v & _ & ->). simpl. rewrite <- Same. clear - Weights N.
  unfold total.
  induction rows as [|[p row] l IH]; simpl; [lra|]. destruct Weights as [W K%IH].
  specialize (N (dot row v)). nra.
Qed.

Theorem separation : bounded_below phi -> ~ has_minimizer P ->
  ~ unbounded P /\ some_entries n (separates rows).
Proof.
  intros L None. split.
  - destruct L as [m Above]. intros U. destruct (U (m * sum fst rows)) as (v & _ & Low).
    simpl in Low. rewrite <- Same in Low.
    apply (Rlt_not_le _ _ Low). clear - Weights Above. unfold total.
    induction rows as [|[p row] l IH]; simpl; [lra|].
    destruct Weights as [W K%IH]. specialize (Above (dot row v)). nra.
  - destruct (minimizer_or_separation n phi rows C L Weights)
      as [M%as_total|(d & <- & S)]; [easy|now apply listed_entries].
Qed.
End AnyLoss.

(** * The results of a problem, in terms of one minimizer *)

Lemma finite_or_unbounded n F : let P := Minimize n F unconstrained in has_optimum P \/ unbounded P.
Proof.
  intros P. destruct (classic (unbounded P)) as [|[b B]%not_all_ex_not]; [now right|left].
  apply (infimum_exists _ (F (repeat 0 n)) b);
    [exists (repeat 0 n); repeat split; apply repeat_length|].
  intros y (v & V & ->). apply Rnot_lt_le. eauto.
Qed.
Lemma optimum_is_attained {P x v} : is_optimum P x -> minimizer P v -> objective P v = x.
Proof. intros O M. pose proof (optimum_at M _ _ (conj (Rle_refl _) (Rle_refl _)) x O). lra. Qed.
Lemma no_better {P v} : minimizer P v -> forall u, feasible P u -> objective P v <= objective P u.
Proof. now intros [_ M]. Qed.
Lemma never_reached {P x} :
  is_optimum P x -> ~ has_minimizer P -> forall u, feasible P u -> x < objective P u.
Proof.
  intros [Below _] None u U. apply Rnot_le_lt. intros L. apply None. exists u. split; [easy|].
  intros v V. apply (Rle_trans _ _ _ L), Below. now exists v.
Qed.

Lemma any_error {d D} v : distribution d D -> 0 <= 0 <= error D v /\ error D v <= 1 <= 1.
Proof.
  intros Masses. pose proof (error_at_most_1 _ _ v Masses). enough (0 <= error D v) by lra.
  apply error_between. destruct Masses as [Atoms _]. rewrite each_in in *. intros a I.
  now apply Atoms.
Qed.
Lemma errors_around {P d D v best worst} : distribution d D -> minimizer P v ->
  is_best_error P D best -> is_worst_error P D worst ->
    0 <= best <= error D v /\ error D v <= worst <= 1.
Proof.
  intros Masses M [Below Greatest] [Above Least].
  assert (E : errors P D (error D v)) by now exists v.
  repeat split; auto; [apply Greatest|apply Least]; intros x (u & _ & ->);
    apply (any_error u Masses).
Qed.

(** A sample has finitely many errors, so both extremes are reached. *)
Lemma extreme_error P D sign : has_minimizer P ->
  exists v, minimizer P v /\ forall u, minimizer P u -> sign * error D v <= sign * error D u.
Proof.
  assert (exists l, forall v, In (error D v) l) as [l Finite].
  { unfold error, mean. induction D as [|a D [l IH]]; [exists [0]; now left|].
    exists (map (Rplus (mass a * 1)) l ++ map (Rplus (mass a * 0)) l). intros v. simpl.
    apply in_or_app.
    destruct (Rle_dec _ _); [left|right]; apply in_map, IH. }
  intros [first First].
  enough (exists v, minimizer P v /\ forall u, minimizer P u -> In (error D u) l ->
    sign * error D v <= sign * error D u)
    as (v & ? & ?) by eauto.
  clear Finite. induction l as [|e l (v & V & IH)]; [now exists first|].
  destruct (classic (exists u, minimizer P u /\ error D u = e /\ sign * e < sign * error D v))
    as [(w & W & <- & Better)|None].
  - exists w. split; [easy|]. intros u U [<-|I%(IH u U)]; lra.
  - exists v. split; [easy|]. intros u U [E|I]; [|auto]. apply Rnot_lt_le. intros L. apply None.
    exists u. now rewrite E.
Qed.
Lemma best_error_is_reached {P D e} : has_minimizer P -> is_best_error P D e ->
  some_entries (variables P) (fun v => minimizer P v /\ error D v = e).
Proof.
  intros (v & M & Best)%(extreme_error P D 1) [Below Greatest]. rewrite <- (proj1 (proj1 M)).
  apply listed_entries.
  split; [easy|]. apply Rle_antisym;
    [apply Greatest; intros x (u & U%Best & ->); lra|apply Below; now exists v].
Qed.
Lemma worst_error_is_reached {P D e} : has_minimizer P -> is_worst_error P D e ->
  some_entries (variables P) (fun v => minimizer P v /\ error D v = e).
Proof.
  intros (v & M & Worst)%(extreme_error P D (-1)) [Above Least]. rewrite <- (proj1 (proj1 M)).
  apply listed_entries.
  split; [easy|]. apply Rle_antisym;
    [apply Above; now exists v|apply Least; intros x (u & U%Worst & ->); lra].
Qed.

(** H gives phi's value at a point. This writes it wherever the goal has phi at an equal one. *)
Ltac at_the_point H :=
  lazymatch goal with |- ?G => let K := unfolded G in change K end;
  lazymatch type of H with
  | ?phi ?z = ?x =>
    repeat match goal with
    | |- context [phi ?t] =>
      let E := fresh in assert (E : t = z) by settle;
      replace (phi t) with x by exact (eq_sym (eq_trans (f_equal phi E) H)); clear E
    end
  end.
Ltac and_elsewhere phi :=
  repeat match goal with
  | |- context [phi ?t] => let x := fresh "_value" in generalize (phi t); intros x; also_over x
  end.
Ltac vacuous := let H := fresh in intros H; exfalso; revert H; settle.
