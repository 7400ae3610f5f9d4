(** A convex loss that is bounded below has a minimizer, unless some direction separates. *)
From Coq Require Import Lra Lia Classical.
From Verifier Require Import Definitions Vectors Convex Duality Minimizers Curvature.

Lemma list_is_bounded {A} (f : A -> R) l : exists b, 0 <= b /\ forall x, In x l -> f x <= b.
Proof.
  induction l as [|y l (b & B & IH)]; [exists 0; split; [lra|easy]|].
  exists (Rmax b (f y)). split; [by_cases; lra|]. intros x [<-|I%IH]; by_cases; lra.
Qed.
Lemma common_bound {A} (P : A -> R -> Prop) l : (forall x b c, b <= c -> P x b -> P x c) ->
  (forall x, In x l -> exists b, P x b) -> exists b, forall x, In x l -> P x b.
Proof.
  intros Up. induction l as [|y l IH]; intros H; [now exists 0|].
  destruct IH as [b B]; [intros; apply H; now right|]. destruct (H y (or_introl eq_refl)) as [c C].
  exists (Rmax b c). intros x [<-|I%B]; [apply (Up _ c)|apply (Up _ b)]; auto using Rmax_l, Rmax_r.
Qed.

Definition moved (v e : list R) (t : R) : list R := add v (scale t e).
Lemma moved_length n v e t : length v = n -> length e = n -> length (moved v e t) = n.
Proof. unfold moved. rewrite add_length, scale_length. lia. Qed.
Lemma dot_moved row v e t : dot row (moved v e t) = dot row v + t * dot row e.
Proof. unfold moved. now rewrite !(dot_commutes row), dot_add, dot_scale. Qed.
Lemma moved_dot row e t v : dot (moved row e t) v = dot row v + t * dot e v.
Proof. unfold moved. now rewrite dot_add, dot_scale. Qed.

(** Farkas' alternative: what is not negative on a cone is bounded below where its rows are. *)
Lemma bounded_off_the_cone n k : forall rows c, length rows = k ->
  (forall d, length d = n -> (forall a, In a rows -> 0 <= dot a d) -> 0 <= dot c d) ->
  forall M, exists K, forall v, length v = n -> (forall a, In a rows -> - M <= dot a v) ->
    - K <= dot c v.
Proof.
  induction k as [|k IH]; intros [|a rows] c; try easy; [intros _ Cone M|intros [= L] Cone M].
  { exists 0. intros v V _. enough (0 <= dot c v) by lra. now apply Cone. }
  destruct (classic (exists e, length e = n /\ (forall b, In b rows -> 0 <= dot b e) /\
    dot c e < 0)) as [(e & E & Rest & Out)|Idle].
  2: { destruct (IH rows c L) with (M := M) as [K B].
       - intros d D H. apply Rnot_lt_le. intros N. apply Idle. now exists d.
       - exists K. intros v V H. apply B; [easy|]. intros b I. apply H. now right. }
  assert (A : dot a e < 0).
  { apply Rnot_le_lt. intros P. enough (0 <= dot c e) by lra. apply Cone; [easy|].
    intros b [<-|I]; auto. }
  set (share := fun b => dot b e * - / dot a e). pose proof (Rinv_lt_0_compat _ A) as Inverse.
  assert (Projected : forall b d,
    dot (moved b a (share b)) d = dot b (moved d e (- dot a d / dot a e)))
    by (intros; rewrite moved_dot, dot_moved; unfold share; field; lra).
  destruct (list_is_bounded (fun b => share b * M) rows) as (most & _ & Most).
  destruct (IH (map (fun b => moved b a (share b)) rows) (moved c a (share c))) with (M := M + most)
    as [K B].
  - now rewrite map_length.
  - intros d D H. rewrite Projected. apply Cone; [now apply moved_length|]. intros b [<-|I].
    + rewrite dot_moved. right. field. lra.
    + rewrite <- Projected. now apply H, (in_map (fun b => moved b a (share b))).
  - exists (K - share c * M). intros v V H. pose proof (H a (or_introl eq_refl)) as First.
    assert (share c < 0) by (unfold share; nra). enough (- K <= dot c v + share c * dot a v) by nra.
    rewrite <- moved_dot. apply B; [easy|]. intros ? (b & <- & I)%in_map_iff. rewrite moved_dot.
    specialize (H b (or_intror I)). specialize (Most b I). specialize (Rest b I).
    assert (0 <= share b) by (unfold share; nra). nra.
Qed.

Lemma box_bounds_level n r row : exists b, forall v, in_box n r v -> - b <= dot row v <= b.
Proof.
  exists (sum (fun x => Rabs x * Rabs r) row). intros v [_ V]. revert v V.
  induction row as [|a row IH]; intros [|x v] V; simpl; try lra.
  - specialize (IH [] I). rewrite dot_nil in IH. pose proof (Rabs_pos a). pose proof (Rabs_pos r).
    nra.
  - destruct V as [X V%IH]. assert (- (Rabs a * Rabs r) <= a * x <= Rabs a * Rabs r)
      by (clear - X; by_cases; nra). lra.
Qed.

(** Bounded levels are those of a point in a box. *)
Lemma levels_within_a_box n M rows : exists r, 0 <= r /\ forall v, length v = n ->
  (forall a, In a rows -> - M <= dot a v <= M) -> exists u, in_box n r u /\ forall a, In a rows ->
    dot a u = dot a v.
Proof.
  induction rows as [|a rows (r & Radius & IH)].
  { exists 0. split; [lra|]. intros v _ _. exists (repeat 0 n).
    repeat split; [apply repeat_length| |easy].
    apply each_in. intros x ->%repeat_spec. lra. }
  destruct (classic (exists e, length e = n /\ (forall b, In b rows -> dot b e = 0) /\ dot a e = 1))
    as [(e & E & Rest & One)|Tied].
  - destruct (box_bounds_level n r a) as [b Level], (list_is_bounded Rabs e)
      as (size & Size & Entries).
    exists (r + Rabs (M + b) * size). split; [pose proof (Rabs_pos (M + b)); nra|]. intros v V H.
    destruct (IH v V) as (u & U & Same); [intros; apply H; now right|].
    set (t := dot a v - dot a u).
    assert (T : Rabs t <= Rabs (M + b)).
    { specialize (Level u U). specialize (H a (or_introl eq_refl)). unfold t. clear - Level H.
      by_cases; lra. }
    exists (moved u e t). split; [split; [apply moved_length; [apply U|easy]|]|].
    + clearbody t. destruct U as [Lu U]. rewrite <- Lu in E. clear - E U Entries T Size.
      revert e E Entries.
      induction u as [|x u IHu]; intros [|y e]; try easy. intros [= E] Entries. destruct U as [X U].
      split; [|apply IHu; auto using in_cons]. specialize (Entries y (or_introl eq_refl)).
      assert (Rabs (t * y) <= Rabs (M + b) * size) as K
        by (rewrite Rabs_mult; apply Rmult_le_compat; auto using Rabs_pos).
      generalize dependent (Rabs (M + b) * size). intros. clear - K X. by_cases; lra.
    + intros c [<-|I]; rewrite dot_moved; [rewrite One; unfold t|rewrite (Rest c I), (Same c I)];
        ring.
  - exists r. split; [easy|]. intros v V H.
    destruct (IH v V) as (u & U & Same); [intros; apply H; now right|].
    exists u. split; [easy|]. intros c [<-|I]; [|auto]. apply NNPP. intros N. apply Tied.
    exists (scale (/ (dot a u - dot a v)) (moved u v (-1))). rewrite scale_length.
    split; [apply moved_length; [apply U|easy]|].
    split; [intros b I|]; rewrite dot_commutes, dot_scale, (dot_commutes (moved _ _ _)), dot_moved;
      [rewrite (Same b I); ring|field; lra].
Qed.

Lemma minimizer_or_direction n F rows : jointly_convex n F ->
  (forall u v, (forall a, In a rows -> dot a u = dot a v) -> F u = F v) ->
  (forall B a, In a rows -> exists M, forall v, F v <= B -> - M <= dot a v) ->
  has_minimizer (Minimize n F unconstrained) \/
  exists d, length d = n /\ (forall a, In a rows -> 0 <= dot a d) /\ exists a, In a rows /\
    0 < dot a d.
Proof.
  intros C OfLevels Grows. apply NNPP. intros [NoMinimizer NoDirection]%not_or_and.
  apply NoMinimizer.
  set (origin := repeat 0 n). assert (O : length origin = n) by apply repeat_length.
  destruct (common_bound (fun a M => forall v, F v <= F origin -> - M <= dot a v) rows) as [M Low];
    [intros a b c L H v K%H; lra|apply Grows|].
  destruct (common_bound (fun a K => forall v, length v = n -> F v <= F origin ->
    - K <= dot a v <= K) rows) as [K Both].
  { intros a b c L H v V K%(H v V). lra. }
  { intros a I. destruct (bounded_off_the_cone n _ rows (scale (-1) a) eq_refl) with (M := M)
      as [K High].
    - intros d D H. rewrite dot_scale. apply Rnot_lt_le. intros N. apply NoDirection. exists d.
      repeat (split; [easy|]). exists a. split; [easy|lra].
    - exists (Rmax M K). intros v V H. specialize (High v V (fun b J => Low b J v H)).
      rewrite dot_scale in High.
      specialize (Low a I v H). by_cases; lra. }
  destruct (levels_within_a_box n K rows) as (r & Radius & Box), (box_minimum r n Radius F C)
    as (m & [L _] & Least).
  assert (Best : forall v, length v = n -> F v <= F origin -> F m <= F v).
  { intros v V H. destruct (Box v V) as (u & U & Same); [intros; now apply Both|].
    rewrite <- (OfLevels u v Same). auto. }
  exists m. split; [easy|]. intros v [V _]. simpl. pose proof (Best origin O (Rle_refl _)).
  destruct (Rle_dec (F v) (F origin)); [auto|lra].
Qed.

Definition separates (rows : list (R * list R)) (d : list R) : Prop :=
  each (fun '(p, row) => 0 < p -> 0 <= dot row d) rows /\ 0 < total (fun z => z) rows d.

Theorem minimizer_or_separation n phi rows :
  convex phi -> bounded_below phi -> each (fun '(p, _) => 0 <= p) rows ->
  has_minimizer (Minimize n (total phi rows) unconstrained) \/ exists d, length d = n /\
    separates rows d.
Proof.
  intros C [m Above] Weights. pose proof (proj1 (total_bends n false rows C I Weights)) as Joint.
  destruct (classic (exists z q, q <> 0 /\ neg_subgradient phi z q)) as [(z & q & Q & P)|Flat].
  2: { left. exists (repeat 0 n). split; [split; [apply repeat_length|easy]|]. intros v _.
  apply sum_at_most.
       rewrite each_in in *. intros [p row] W%Weights. apply Rmult_le_compat_l; [easy|].
       destruct (has_neg_subgradient phi (dot row (repeat 0 n)) C) as [q P].
       destruct (Req_dec q 0) as [->|]; [|elim Flat; eauto].
       specialize (P (dot row v)). lra. }
  assert (Others : forall l v, each (fun '(p, _) => 0 <= p) l -> m * sum fst l <= total phi l v /\
    forall p row, In (p, row) l -> p * (phi (dot row v) - m) <= total phi l v - m * sum fst l).
  { unfold total. induction l as [|[p row] l IH]; intros v; simpl; [split; [lra|easy]|].
    intros [W [Sum Each]%(IH v)].
    pose proof (Above (dot row v)). split; [nra|]. intros p' row' [[= <- <-]|I%Each]; nra. }
  destruct (minimizer_or_direction n (total phi rows)
      (map (fun '(p, row) => scale (p * q) row) rows) Joint)
    as [M|(d & D & All & ? & ([p row] & <- & I)%in_map_iff & Some)]; [| |now left|].
  - intros u v Same. apply sum_same. intros [p row] I. specialize (Same _ (in_map _ _ _ I)).
    simpl in Same.
    rewrite !dot_scale in Same. destruct (Req_dec p 0) as [->|N]; [ring|]. do 2 f_equal.
    apply (Rmult_eq_reg_l (p * q)); [easy|now apply Rmult_integral_contrapositive].
  - intros B ? ([p row] & <- & I)%in_map_iff.
    exists (B - m * sum fst rows - p * (phi z + q * z - m)). intros v H.
    pose proof (proj2 (Others rows v Weights) p row I).
    pose proof (proj1 (each_in _ _) Weights _ I) as W. simpl in W.
    rewrite dot_scale. pose proof (Rmult_le_compat_l p _ _ W (P (dot row v))). lra.
  - right. exists (scale q d). split; [now rewrite scale_length|]. rewrite dot_scale in Some.
    assert (Level : forall p row, In (p, row) rows -> 0 <= p * dot row (scale q d)).
    { intros p' row' J. specialize (All _ (in_map _ _ _ J)). simpl in All. rewrite dot_scale in All.
      rewrite dot_commutes, dot_scale, dot_commutes. lra. }
    split; [apply each_in; intros [p' row'] J%Level W; nra|].
    assert (Positive : 0 < p * dot row (scale q d))
      by (rewrite dot_commutes, dot_scale, dot_commutes; lra).
    clear - Level Positive I. unfold total. enough (K : forall l, incl l rows ->
      let s := sum (fun '(p, row) => p * dot row (scale q d)) l in 0 <= s /\
        (In (p, row) l -> 0 < s)) by now apply K.
    induction l as [|[p' row'] l IH]; simpl; [split; [lra|easy]|].
    intros [J%Level [N S]%IH]%incl_cons_inv.
    split; [lra|]. intros [[= -> ->]|K%S]; lra.
Qed.
