(** Minimizers that are only enclosed: that one exists, and that there is no other. *)
From Coq Require Import Lra Lia.
From Verifier Require Import Definitions Formulas Cells Vectors Convex.
From Verifier Require Import Losses Farkas Duality Minimizers Guarantees.

(** * A support from five values *)

(** Of f x + tilt x: it is between `bottom` and `rim` at the centre, below `rim` one step away,
    and above `wall` at the distance `far`. *)
Record basin := Basin {
  centre : R; step : R; far : R; bottom : R; rim : R; wall : R;
  tilt : R; depth : R; spare : option R }.
Definition support_of (b : basin) : support :=
  match spare b with
  | Some r => Support (tilt b) (depth b) r
      (Range (Some (centre b - far b)) (Some (centre b + far b)))
  | None => Support (tilt b) (depth b) 1 (Range None None)
  end.
Definition is_basin (f : R -> R) (b : basin) : Prop :=
  let h x := f x + tilt b * x in let z := centre b in
  (0 < step b /\ 0 < far b /\ rim b <= wall b /\
   depth b * step b <= bottom b * step b - (rim b - bottom b) * far b /\
   match spare b with Some r => depth b + r < wall b | None => True end) /\
  bottom b <= h z <= rim b /\ h (z - step b) <= rim b /\ h (z + step b) <= rim b /\
  wall b <= h (z - far b) /\ wall b <= h (z + far b).

Lemma one_side (g : R -> R) step far bottom rim wall depth t : convex g ->
  0 < step -> 0 < far -> rim <= wall -> depth * step <= bottom * step - (rim - bottom) * far ->
  bottom <= g 0 <= rim -> g (- step) <= rim -> wall <= g far -> 0 <= t ->
  depth <= g t /\ (far < t -> wall <= g t).
Proof.
  intros C S F W D Z Back Out T.
  assert (Past : far < t -> wall <= g t).
  { intros L. pose proof (chord g 0 far t C ltac:(lra)). apply (Rmult_le_reg_r far); nra. }
  split; [|easy]. assert (depth <= bottom) by (apply (Rmult_le_reg_r step); nra).
  destruct (Rlt_dec far t) as [L%Past|Near]; [lra|]. destruct T as [T|<-]; [|lra].
  pose proof (chord g (- step) 0 t C ltac:(lra)). apply (Rmult_le_reg_r step); [easy|].
  assert ((bottom - rim) * far <= (g 0 - g (- step)) * t) by nra.
  assert (bottom * step <= g 0 * step) by nra. lra.
Qed.

Lemma by_basins {f} (C : convex f) listed :
  each (is_basin f) listed -> each (supports f) (map support_of listed).
Proof.
  induction listed as [|b rest IH]; [easy|].
  intros [((S & F & W & D & Room) & Z & Sl & Sr & Wl & Wr) K%IH].
  split; [|exact K]. intros x. set (h := fun x => f x + tilt b * x). set (z := centre b) in *.
  assert (H : convex h) by (intros p q t T; specialize (C p q t T); unfold h; lra).
  enough (depth b <= h x /\ (~ z - far b <= x <= z + far b -> wall b <= h x)) as [Low Out].
  { unfold support_of, h in *. fold z. destruct (spare b); simpl; (split; [easy|]); [lra|easy]. }
  assert (Side : forall d t, d = 1 \/ d = -1 -> 0 <= t ->
    depth b <= h (z + t * d) /\ (far b < t -> wall b <= h (z + t * d))).
  { intros d t Way T. apply (one_side _ (step b) _ (bottom b) (rim b) _ _ _ (convex_along h z d H));
      try easy.
    - now replace (z + 0 * d) with z by ring.
    - destruct Way; [replace (z + _) with (z - step b)
        by (subst; ring)|replace (z + _) with (z + step b) by (subst; ring)]; easy.
    - destruct Way; [replace (z + _) with (z + far b)
        by (subst; ring)|replace (z + _) with (z - far b) by (subst; ring)]; easy. }
  clear - Side F. destruct (Rle_dec z x);
    [specialize (Side 1 (x - z))|specialize (Side (-1) (z - x))];
    replace (z + _ * _) with x in Side by ring; lra.
Qed.

(** * Convexity in many variables *)

Definition mix (t : R) (u v : list R) : list R := add (scale t u) (scale (1 - t) v).
Lemma mix_length t u v n : length u = n -> length v = n -> length (mix t u v) = n.
Proof. unfold mix. rewrite add_length, !scale_length. lia. Qed.
Lemma dot_mix row t u v : dot row (mix t u v) = t * dot row u + (1 - t) * dot row v.
Proof. unfold mix. now rewrite !(dot_commutes row), dot_add, !dot_scale. Qed.

Definition jointly_convex n (F : list R -> R) : Prop := forall u v t,
  length u = n -> length v = n -> 0 <= t <= 1 -> F (mix t u v) <= t * F u + (1 - t) * F v.
(** F is straight between two points only if these rows cannot tell them apart. *)
Definition bends n F (rows : list (list R)) : Prop := jointly_convex n F /\ forall u v,
  length u = n -> length v = n -> (F u + F v) / 2 <= F (mix (1 / 2) u v) ->
  each (fun row => dot row u = dot row v) rows.
Definition strictly_convex (f : R -> R) : Prop :=
  forall x y, x <> y -> f ((x + y) / 2) < (f x + f y) / 2.

Lemma bends_same n F G rows :
  (forall v, length v = n -> F v = G v) -> bends n F rows -> bends n G rows.
Proof.
  intros E [C S]. split; [intros u v t U V T|intros u v U V]; rewrite <- !E
    by auto using mix_length; auto.
Qed.
Lemma bends_plus {n F G rs ss} :
  bends n F rs -> bends n G ss -> bends n (fun v => F v + G v) (rs ++ ss).
Proof.
  intros [C S] [D T]. split; [intros u v t U V H|intros u v U V H; set (t := 1 / 2) in *];
    specialize (C u v t U V ltac:(try unfold t; lra));
      specialize (D u v t U V ltac:(try unfold t; lra)); [lra|].
  apply each_app. unfold t in *. split; [apply S|apply T]; easy || lra.
Qed.

Definition pinned_rows (is_strict : bool) (rows : list (R * list R)) : list (list R) :=
  if is_strict then map (fun '(p, row) => scale p row) rows else [].
Definition is_strict_if (is_strict : bool) f : Prop :=
  if is_strict then strictly_convex f else True.

Lemma total_bends n {f} strict rows : convex f -> is_strict_if strict f ->
  each (fun '(p, _) => 0 <= p) rows -> bends n (total f rows) (pinned_rows strict rows).
Proof.
  intros C S. induction rows as [|[p row] rows IH].
  { intros _. split; [intros u v t _ _ _; unfold total; simpl; lra|now destruct strict]. }
  intros [P K%IH]. assert (B :
    bends n (fun v => p * f (dot row v)) (pinned_rows strict [(p, row)])).
  { split; [intros u v t _ _ T; rewrite dot_mix; specialize (C (dot row u) (dot row v) t T); nra|].
    intros u v _ _. destruct strict; [|easy]. simpl. rewrite dot_mix, !dot_scale. intros H.
    split; [|easy].
    destruct P as [P|<-]; [|ring]. destruct (Req_dec (dot row u) (dot row v)) as [->|N%S]; [easy|].
    replace (_ * dot row u + _) with ((dot row u + dot row v) / 2) in H by field. nra. }
  destruct strict; exact (bends_plus B K).
Qed.
Lemma risk_bends n {f} strict D : convex f -> is_strict_if strict f ->
  each (fun '(p, _) => 0 <= p) (sample_rows D) ->
    bends n (risk f D) (pinned_rows strict (sample_rows D)).
Proof.
  intros C S P. refine (bends_same _ _ _ _ _ (total_bends n _ _ C S P)). intros.
  apply risk_is_total.
Qed.
Lemma penalty_bends n {f} strict d : convex f -> is_strict_if strict f ->
  Nat.min d n = d /\ each (fun '(p, _) => 0 <= p) (unit_rows d) ->
    bends n (penalty f d) (pinned_rows strict (unit_rows d)).
Proof.
  intros C S [D P]. refine (bends_same _ _ _ _ _ (total_bends n _ _ C S P)). intros.
  apply penalty_is_total. lia.
Qed.

Definition in_box n (r : R) (v : list R) : Prop := length v = n /\ each (fun x => - r <= x <= r) v.

(** The least value on each slice is a convex function of the first entry, and so is continuous. *)
Lemma box_minimum r n : 0 <= r -> forall F, jointly_convex n F ->
  exists u, in_box n r u /\ forall v, in_box n r v -> F u <= F v.
Proof.
  intros Radius. induction n as [|n IH]; intros F C.
  { exists []. split; [easy|]. intros [|] [L _]; [lra|easy]. }
  assert (Slice : forall x, exists u, in_box n r u /\ forall v, in_box n r v ->
    F (x :: u) <= F (x :: v)).
  { intros x. apply (IH (fun u => F (x :: u))). intros u v t U V T.
    replace x with (t * x + (1 - t) * x) at 1 by ring. apply (C (x :: u) (x :: v)); simpl; auto. }
  assert (G : forall x, {m | (exists u, in_box n r u /\ m = F (x :: u)) /\ forall v, in_box n r v ->
    m <= F (x :: v)}).
  { intros x. destruct (completeness (fun m => forall v, in_box n r v -> m <= F (x :: v)))
      as (m & Upper & Least).
    - destruct (Slice x) as (u & I & _). exists (F (x :: u)). intros y H. auto.
    - destruct (Slice x) as (u & _ & M). eauto.
    - exists m. assert (K : forall v, in_box n r v -> m <= F (x :: v))
        by (intros v V; apply Least; intros y H; auto).
      split; [|exact K]. destruct (Slice x) as (u & I & M). exists u. split; [exact I|].
      apply Rle_antisym; auto. }
  set (g := fun x => proj1_sig (G x)).
  assert (Convex : convex g).
  { intros x y t T. unfold g.
    destruct (G x) as (? & (u & [Lu U] & ->) & ?), (G y) as (? & (v & [Lv V] & ->) & ?), (G _)
      as (m & ? & M).
    simpl. apply Rle_trans with (F (mix t (x :: u) (y :: v)));
      [apply (M (mix t u v))|apply C; simpl; auto].
    split; [now apply mix_length|]. rewrite <- Lu in Lv. clear - U V Lv T. revert v V Lv.
    induction u as [|a u IH]; intros [|b v]; try easy. intros [B V] [= L]. destruct U as [A U].
    split; [simpl; nra|now apply IH]. }
  destruct (continuity_ab_min g (- r) r)
    as (x & Least & X); [lra|intros; now apply convex_continuous|].
  destruct (proj1 (proj2_sig (G x))) as (u & [L U] & E). exists (x :: u).
  split; [split; simpl; auto|].
  intros [|y v] [Lv V]; [easy|]. rewrite <- E. apply Rle_trans with (g y); [apply Least, V|].
  apply (proj2 (proj2_sig (G y))). split; [now injection Lv|apply V].
Qed.

Definition each_entry n (P : nat -> list multiple -> list multiple -> Prop) sums : Prop :=
  each (fun j => let '(lower, upper) := nth j sums ([], []) in P j lower upper) (seq 0 n).

(** If the points within the gap lie in a box, the least of that box is a minimizer. *)
Theorem curvature {n F value gap facts rows} (P := Minimize n F unconstrained) :
  dual_bound P n value gap facts -> bends n F rows ->
  forall u, feasible P u /\ objective P u <= value + gap -> forall r sums,
  0 <= r /\ each_entry n (fun j lower upper => brackets n facts lower upper (unit j) (- r) r) sums
      ->
  has_minimizer P.
Proof.
  intros Bound [C _] u [U Near] r sums [Radius Entries].
  assert (Boxed : forall v, feasible P v -> F v <= value + gap -> in_box n r v).
  { intros v V H. destruct (proj2 (Bound v V) H) as (W & [L E] & Facts). simpl in E.
    rewrite <- L, firstn_all in E. subst W. split; [easy|]. apply each_in.
    intros x (j & J & <-)%(In_nth _ _ 0).
    unfold each_entry in Entries. rewrite each_in in Entries.
    specialize (Entries j ltac:(apply in_seq; lia)).
    destruct (nth j sums _). rewrite <- L in Entries. apply (bracketed v) in Entries; [|easy].
    now rewrite dot_unit in Entries. }
  destruct (box_minimum r n Radius F C) as (m & [L _] & Least). exists m. split; [easy|].
  intros v V.
  pose proof (Least u (Boxed u U Near)). simpl in *.
  destruct (Rle_dec (F v) (value + gap)); [auto|lra].
Qed.

Theorem strictness {n F rows} : bends n F rows -> forall sums,
  each_entry n (fun j lower upper =>
    brackets n (map (fun row => Fact exactly row 0) rows) lower upper (unit j) 0 0) sums ->
  at_most_one_minimizer (Minimize n F unconstrained).
Proof.
  intros [_ S] sums Entries u v [[U _] Mu] [[V _] Mv]. simpl in *.
  assert (Mid := conj (mix_length (1 / 2) u v n U V) I). specialize (Mu _ Mid).
  specialize (Mv _ Mid).
  specialize (S u v U V ltac:(lra)). set (d := add u (scale (-1) v)).
  assert (D : forall row, dot row d = dot row u - dot row v)
    by (intros; unfold d; rewrite !(dot_commutes row), dot_add, dot_scale; ring).
  apply (nth_ext _ _ 0 0); [congruence|]. intros j J. unfold each_entry in Entries.
  rewrite each_in in Entries. rewrite each_in in S.
  specialize (Entries j ltac:(apply in_seq; lia)). destruct (nth j sums _).
  replace n with (length d) in Entries by (unfold d; rewrite add_length, scale_length; lia).
  apply bracketed in Entries; [rewrite D, !dot_unit in Entries; unfold entry in Entries; lra|].
  apply each_in. intros f (row & <- & E%S)%in_map_iff. unfold satisfied. simpl. rewrite D. lra.
Qed.

(** * Balanced samples *)

Theorem zero_margins {phi} (C : convex phi) n D : is_balanced n D ->
  minimizer (Minimize n (risk phi D) unconstrained) (repeat 0 n).
Proof.
  intros B. split; [split; [apply repeat_length|easy]|]. intros v [L _]. simpl in *.
  rewrite <- L in B.
  apply (zero_margins_are_best _ _ _ _ C B), each_in. intros a _.
  rewrite margin_is_level, dot_commutes. apply dot_zeros.
Qed.
Lemma the_only_one {P u} : minimizer P u -> at_most_one_minimizer P -> is_only P u.
Proof. intros M O v V. now apply O. Qed.
Lemma optimum_at {P u} : minimizer P u -> forall low high, low <= objective P u <= high ->
  forall x, is_optimum P x -> low <= x <= high.
Proof.
  intros [F M] low high H x [Below Greatest]. specialize (Below _ (ex_intro _ u (conj F eq_refl))).
  enough (objective P u <= x) by lra. apply Greatest. intros y (v & V & ->). auto.
Qed.

(** * Functions that are strictly convex by their form *)

Definition is_sloping (u : R -> R) z : Prop := u z = u 0 + (u 1 - u 0) * z /\ u 1 <> u 0.
Lemma strict_of_a_line (g u : R -> R) :
  strictly_convex g -> (forall z, is_sloping u z) -> strictly_convex (fun z => g (u z)).
Proof.
  intros G U x y N. destruct (U x) as [X S], (U y) as [Y _], (U ((x + y) / 2)) as [M _].
  replace (u ((x + y) / 2)) with ((u x + u y) / 2) by lra. apply G. intros E. apply N.
  apply (Rmult_eq_reg_l (u 1 - u 0)); lra.
Qed.
Lemma halves x y : x <> y -> exists a b, 0 < a /\ 0 < b /\ 0 < (a - b) * (a - b) /\
  exp x = a * a /\ exp y = b * b /\ exp ((x + y) / 2) = a * b.
Proof.
  intros N. exists (exp (x / 2)), (exp (y / 2)). rewrite <- !exp_plus.
  repeat split; try apply exp_pos; try (f_equal; field). apply Rsqr_pos_lt.
  intros E%Rminus_diag_uniq%exp_inv. lra.
Qed.
Lemma strict_exp : strictly_convex exp.
Proof. intros x y (a & b & _ & _ & D & -> & -> & ->)%halves. lra. Qed.
Lemma strict_softplus : strictly_convex (fun x => ln (1 + exp x)).
Proof.
  intros x y (a & b & A & B & D & -> & -> & ->)%halves.
  assert (K : ln ((1 + a * b) * (1 + a * b)) < ln ((1 + a * a) * (1 + b * b))).
  { apply ln_increasing; [apply Rmult_lt_0_compat; nra|lra]. }
  rewrite !ln_mult in K by nra. lra.
Qed.
Lemma strict_quadratic f : (forall z, is_quadratic f z /\ 0 < leading f) -> strictly_convex f.
Proof.
  intros H x y N. rewrite (proj1 (H (_ / _))), (proj1 (H x)), (proj1 (H y)).
  assert (0 < leading f * ((x - y) * (x - y))); [|lra].
  apply Rmult_lt_0_compat; [apply (H 0)|apply Rsqr_pos_lt; lra].
Qed.
Lemma strict_plus f g : (strictly_convex f /\ convex g) \/ (strictly_convex g /\ convex f) ->
  strictly_convex (fun z => f z + g z).
Proof.
  intros [[S C]|[S C]] x y N%S; specialize (C x y (1 / 2) ltac:(lra));
    replace (_ * x + _) with ((x + y) / 2) in C by field; lra.
Qed.
Lemma strict_left c f : 0 < c -> strictly_convex f -> strictly_convex (fun z => c * f z).
Proof. intros P S x y N%S. nra. Qed.
Lemma strict_right c f : 0 < c -> strictly_convex f -> strictly_convex (fun z => f z * c).
Proof. intros P S x y N%S. nra. Qed.

Ltac strict_convexity :=
  cbv beta;
  first [apply strict_quadratic; for_any_margin; settle |
  lazymatch goal with |- strictly_convex ?f =>
  lazymatch f with
  | fun z => @?g z + @?h z => apply (strict_plus g h); constructor;
    (split; [strict_convexity|convexity])
  | fun z => @?g z - @?h z => apply (strict_plus g (fun z => - h z)); left; split;
    [strict_convexity|convexity]
  | fun z => ?c * @?g z => apply (strict_left c g); [of_constants|strict_convexity]
  | fun z => @?g z * ?c => apply (strict_right c g); [of_constants|strict_convexity]
  | fun z => @?g z / ?c => apply (strict_right (/ c) g); [of_constants|strict_convexity]
  | fun z => exp (@?u z) => apply (strict_of_a_line _ u strict_exp); for_any_margin; settle
  | fun z => ln (1 + exp (@?u z)) => apply (strict_of_a_line _ u strict_softplus); for_any_margin;
    settle
  end end].
