(** Convex functions that are quadratic between breakpoints. *)
From Coq Require Import Lra.
From Verifier Require Import Definitions Formulas Cells Vectors Convex Duality Guarantees.

Record quadratic := Quadratic { c0 : R; c1 : R; c2 : R }.
Definition height q (z : R) : R := c0 q + c1 q * z + c2 q * z * z.
Definition slope q (z : R) : R := c1 q + 2 * c2 q * z.

Inductive pieces := Last (q : quadratic) | Until (q : quadratic) (break : R) (rest : pieces).
Record span := Span { start : option R; stop : option R; shape : quadratic }.
Fixpoint spans_from (from : option R) (ps : pieces) : list span :=
  match ps with
  | Last q => [Span from None q]
  | Until q b rest => Span from (Some b) q :: spans_from (Some b) rest
  end.
Definition spans := spans_from None.
Definition within (p : span) (z : R) : Prop := after (start p) z /\ before (stop p) z.

Definition follows (f : R -> R) (ps : pieces) : Prop :=
  forall z, each (fun p => within p z -> f z = height (shape p) z) (spans ps).

(** P holds at each cut, and in each open interval that the cuts leave. *)
Fixpoint around_cuts (P : R -> Prop) (passed cuts : list R) : Prop :=
  (forall z, each (fun c => c < z) passed /\ each (fun c => z < c) cuts -> P z) /\
  match cuts with
  | [] => True
  | c :: rest => (P c /\ each (fun d => c <= d) rest) /\ around_cuts P (c :: passed) rest
  end.
Lemma by_cuts P cuts : around_cuts P [] cuts -> forall z, P z.
Proof.
  intros H z. assert (K : each (fun c => c < z) []) by easy. revert H K. generalize (@nil R).
  induction cuts as [|c cuts IH]; intros passed [Open Rest] K; [now apply Open|].
  destruct Rest as [[At Sorted] Rest].
  destruct (Rtotal_order z c) as [L|[->|G]]; [|easy|now apply (IH _ Rest)].
  apply Open. repeat split; try easy. rewrite each_in in *. intros d I%Sorted. lra.
Qed.

Ltac cut_at cuts :=
  refine (by_cuts _ cuts _); cbn [around_cuts];
  repeat lazymatch goal with
  | |- (forall _, _) /\ _ =>
    split; [let z := fresh "z" in let H := fresh in intros z H; also_over z; learn H; settle|]
  | |- _ /\ _ => split; [settle|]
  end; exact I.

(** The span goes on from z in this direction. *)
Definition goes_on (rightwards : bool) (p : span) (z : R) : Prop :=
  within p z /\
  if rightwards then match stop p with Some b => z < b | None => True end
  else match start p with Some a => a < z | None => True end.
Definition heading (rightwards : bool) : R := if rightwards then 1 else -1.

Lemma some_span_goes_on way ps z : exists p, In p (spans ps) /\ goes_on way p z.
Proof.
  unfold spans. set (begun := fun from => after from z /\
    (way = false -> match from with Some a => a < z | None => True end)).
  assert (B : begun None) by easy. revert B. generalize (@None R).
  induction ps as [q|q b rest IH]; intros from [A Begun].
  - eexists. split; [now left|]. destruct way; repeat split; simpl; try apply Begun; auto.
  - assert (begun (Some b) \/ (if way then z < b else z <= b)) as [(p & ? & ?)%IH|Here].
    + unfold begun. simpl. destruct way; [destruct (Rle_dec b z)|destruct (Rlt_dec b z)];
        [left|right|left|right]; try split; easy || lra.
    + exists p. simpl. auto.
    + eexists. split; [now left|]. destruct way; repeat split; simpl; try apply Begun; auto; lra.
Qed.

Section Piecewise.
Context {f : R -> R} {ps : pieces} (C : convex f) (Follows : follows f ps).

Lemma a_short_step way p z limit : In p (spans ps) -> goes_on way p z -> 0 < limit ->
  exists h, 0 < h < limit /\
    f (z + h * heading way) = f z + h * (heading way * slope (shape p) z + c2 (shape p) * h).
Proof.
  intros I [W G] L. assert (exists h, 0 < h < limit /\ within p (z + h * heading way))
    as (h & H & K).
  { unfold within in *. destruct way, (start p) as [a|], (stop p) as [b|]; simpl in *;
      first [exists (Rmin limit (b - z) / 2); by_cases; intuition lra
            |exists (Rmin limit (z - a) / 2); by_cases; intuition lra|exists (limit / 2);
              intuition lra]. }
  exists h. split; [easy|].
  rewrite (proj1 (each_in _ _) (Follows _) p I K), (proj1 (each_in _ _) (Follows _) p I W).
  unfold height, slope. destruct way; simpl; ring.
Qed.

(** f x + a x does not fall, or rises strictly, as x leaves z in this direction. *)
Definition rises way (strictly : bool) (a z : R) : Prop :=
  some (fun p => let rate := heading way * (slope (shape p) z + a) in
    goes_on way p z /\ 0 <= c2 (shape p) /\ 0 <= rate /\
      if strictly then 0 < rate \/ 0 < c2 (shape p) else True)
  (spans ps).

Lemma rises_throughout way strictly a z x : rises way strictly a z -> 0 < heading way * (x - z) ->
  f z + a * z <= f x + a * x /\ (strictly = true -> f z + a * z < f x + a * x).
Proof.
  intros (p & I & G & Bends & Rate & Strict)%some_in Far. set (t := heading way * (x - z)) in *.
  destruct (a_short_step way p z t I G Far) as (h & H & E).
  pose proof (chord _ 0 h t (convex_along f z (heading way) C) H) as K. cbv beta in K.
  assert (X : x = z + t * heading way) by (unfold t; destruct way; simpl; ring). clearbody t.
  rewrite <- X, E, Rmult_0_l, Rplus_0_r in K.
  assert (f z + a * z + t * (heading way * (slope (shape p) z + a) + c2 (shape p) * h) <= f x + a *
      x).
  { rewrite X at 2. apply (Rmult_le_reg_r h); lra. }
  set (rate := heading way * (_ + a)) in *. clearbody rate. clear E K X.
  assert (0 <= c2 (shape p) * h) by nra. split; [nra|]. intros ->.
  assert (0 < rate + c2 (shape p) * h) by (destruct Strict; nra). nra.
Qed.

Definition is_neg_subgradient (a z : R) : Prop := rises true false a z /\ rises false false a z.
Lemma is_neg_subgradient_sound a z : is_neg_subgradient a z -> neg_subgradient f z a.
Proof.
  intros [Up Down] x. destruct (Rtotal_order x z) as [L|[->|G]]; [|lra|];
    [apply (rises_throughout _ _ _ _ x Down)|apply (rises_throughout _ _ _ _ x Up)]; simpl; lra.
Qed.

Definition ends_at way (a : R) (bound : option R) : Prop :=
  match bound with Some z => rises way true a z | None => True end.
Definition is_support (z : R) (s : support) : Prop :=
  room s = 0 /\ least s = f z + slant s * z /\ is_neg_subgradient (slant s) z /\
  let '(low, high) := match near s with Point x => (Some x, Some x) | Range low high =>
    (low, high) end in
  ends_at false (slant s) low /\ ends_at true (slant s) high.

Lemma by_pieces (listed : list (R * support)) :
  each (fun '(z, s) => is_support z s) listed -> each (supports f) (map snd listed).
Proof.
  induction listed as [|[z s] rest IH]; [easy|].
  intros [(Room & Least & P%is_neg_subgradient_sound & Ends) K%IH].
  split; [|exact K]. intros x. cbn [snd]. rewrite Room, Least. split; [apply P|]. intros Near.
  assert (Stops : forall way e, rises way true (slant s) e -> heading way * (x - e) <= 0).
  { intros way e Up. apply Rnot_lt_le. intros [_ L]%(rises_throughout _ _ _ _ x Up).
    specialize (L eq_refl). specialize (P e). lra. }
  pose proof (Stops true) as High. pose proof (Stops false) as Low. clear - Ends High Low.
  destruct (near s) as [e|[a|] [b|]], Ends
    as [L H]; try apply Low in L; try apply High in H; simpl in *; intuition lra.
Qed.

Lemma neg_subgradient_within_slopes way p z a : In p (spans ps) -> goes_on way p z -> neg_subgradient f z a ->
  0 <= heading way * (slope (shape p) z + a).
Proof.
  intros I G P. apply Rnot_lt_le. set (rate := heading way * _). intros N.
  set (c := Rabs (c2 (shape p)) + 1).
  assert (c2 (shape p) < c /\ 0 < c) as [? ?] by (unfold c; by_cases; lra). clearbody c.
  destruct (a_short_step way p z (- rate / c) I G)
    as (h & Small & E); [apply Rdiv_lt_0_compat; lra|].
  assert (- rate / c * c = - rate) by (field; lra). assert (rate + c2 (shape p) * h < 0) by nra.
  specialize (P (z + h * heading way)). rewrite E in P. unfold rate in *. clear E. nra.
Qed.

Lemma calibrated_by_pieces s :
  s < 0 /\ each (fun way => some (fun p => goes_on way p 0 /\ c1 (shape p) = s) (spans ps)) [true;
    false] ->
  calibrated f.
Proof.
  intros (Falls & (p & I & [W G] & P)%some_in & (q & J & [V H] & Q)%some_in & _). exists s.
  split; [|easy].
  intros eps E. set (c := Rabs (c2 (shape p)) + Rabs (c2 (shape q)) + 1).
  assert (Large : 0 < c /\ - c <= c2 (shape p) <= c /\ - c <= c2 (shape q) <= c)
    by (unfold c; by_cases; lra).
  clearbody c. assert (0 < eps / c /\ eps / c * c = eps) as [Small Times]
    by (split; [now apply Rdiv_lt_0_compat|field; lra]).
  set (del := Rmin (eps / c) (Rmin match stop p with Some b => b | None =>
    1 end match start q with Some a => - a | None => 1 end)).
  assert (D : 0 < del) by (repeat apply Rmin_pos; destruct (stop p), (start q); lra).
  exists (mkposreal del D). simpl. intros h N (Near & (Up & Down)%Rmin_Rgt_l)%Rmin_Rgt_l.
  rewrite Rplus_0_l.
  assert (exists r, In r (spans ps) /\ within r 0 /\ within r h /\ c1 (shape r) = s /\
    - c <= c2 (shape r) <= c)
    as (r & K & A & B & <- & Bent).
  { clear del D Near. unfold within in *.
    destruct (Rle_dec 0 h); [exists p|exists q]; repeat split; try easy;
      destruct (start p), (stop p), (start q), (stop q); simpl in *; try easy; by_cases; lra. }
  rewrite (proj1 (each_in _ _) (Follows _) r K A), (proj1 (each_in _ _) (Follows _) r K B).
  replace (_ - c1 _) with (c2 (shape r) * h) by (unfold height; now field).
  generalize dependent (eps / c). intros. rewrite Rabs_mult.
  assert (Rabs (c2 (shape r)) <= c) by now apply Rabs_le. pose proof (Rabs_pos h).
  pose proof (Rabs_pos (c2 (shape r))).
  clear del D. nra.
Qed.

(** * The dual of the guarantee *)

Definition nonnegative_on q (low : R) (high : option R) : Prop :=
  let at_the_vertex := c2 q <= 0 \/ 0 <= slope q low \/ c1 q * c1 q <= 4 * c0 q * c2 q in
  match high with
  | Some b => b < low \/ 0 <= height q low /\ 0 <= height q b /\ (slope q b <= 0 \/ at_the_vertex)
  | None => 0 <= height q low /\ (0 < c2 q \/ c2 q = 0 /\ 0 <= c1 q) /\ at_the_vertex
  end.

Lemma nonnegative_on_sound q low high z :
  nonnegative_on q low high -> low <= z -> before high z -> 0 <= height q z.
Proof.
  destruct q as [a b c]. unfold nonnegative_on, height, slope. simpl. intros H L U.
  assert (Square : forall x, 0 < c -> 0 <= c * ((z - x) * (z - x)))
    by (intros; apply Rmult_le_pos; [lra|apply Rle_0_sqr]).
  assert (Vertex : 0 < c -> 0 <= a + b * low + c * low * low ->
    c <= 0 \/ 0 <= b + 2 * c * low \/ b * b <= 4 * a * c -> 0 <= a + b * z + c * z * z).
  { intros P A [?|[S|D]]; [lra| |].
    - pose proof (Square low P). pose proof (Rmult_le_pos _ (z - low) S ltac:(lra)). lra.
    - apply (Rmult_le_reg_l (4 * c)); [lra|]. pose proof (Rle_0_sqr (2 * c * z + b)).
      unfold Rsqr in *. lra. }
  destruct high as [top|]; simpl in U.
  - destruct H as [|(A & B & K)]; [lra|]. destruct (Rlt_dec 0 c) as [P|N].
    + destruct K as [S|K]; [|auto]. pose proof (Square top P). clear - S B U H. nra.
    + destruct (Req_dec low top); [now replace z with low by lra|].
      apply (Rmult_le_reg_l (top - low)); [lra|].
      pose proof (Rmult_le_pos _ (top - z) A ltac:(lra)).
      pose proof (Rmult_le_pos _ (z - low) B ltac:(lra)).
      assert (0 <= - c * ((top - low) * ((top - z) * (z - low))))
        by (repeat apply Rmult_le_pos; lra). lra.
  - destruct H as (A & [P|[-> B]] & K); [auto|]. clear - A B L. nra.
Qed.

Definition from_zero (bound : option R) : R := match bound with Some a => Rmax 0 a | None => 0 end.
Definition spans_cover (mu base tilt : R) : Prop :=
  each (fun p => let q := shape p in
    let constant := base - c1 q * tilt in let linear := c1 q * mu - 2 * c2 q * tilt in
    nonnegative_on (Quadratic constant linear (2 * c2 q * mu)) (from_zero (start p)) (stop p) /\
    nonnegative_on (Quadratic (constant - 1) (- linear) (2 * c2 q * mu))
      (from_zero (option_map Ropp (stop p))) (option_map Ropp (start p)))
  (spans ps).

Lemma covers_by_pieces mu base tilt : spans_cover mu base tilt -> covers_errors f mu base tilt.
Proof.
  intros H z a P.
  assert (On : forall p, In p (spans ps) -> within p z ->
    (if Rle_dec z 0 then 1 else 0) <= base - slope (shape p) z * (tilt - mu * z)).
  { intros p I [A B]. destruct (proj1 (each_in _ _) H p I) as [Up Down]. unfold slope.
    destruct (Rle_dec z 0); [apply (nonnegative_on_sound _ _ _ (- z)) in Down
       |apply (nonnegative_on_sound _ _ _ z) in Up];
      unfold height in *; simpl in *; try lra; clear H P I Up Down; destruct (start p), (stop p);
        simpl in *;
      try apply Rmax_lub; easy || lra. }
  destruct (some_span_goes_on (if Rle_dec 0 (tilt - mu * z) then true else false) ps z)
    as (p & I & G).
  pose proof (neg_subgradient_within_slopes _ _ _ _ I G P) as S. specialize (On p I (proj1 G)).
  destruct (Rle_dec 0 (tilt - mu * z)); simpl in S; nra.
Qed.
End Piecewise.
