(** A dual point bounds a sum of convex functions of linear forms from below. Points whose gap is
    small have each level in an interval. *)
From Coq Require Import Lra Lia NArith.
From Verifier Require Import Definitions Vectors Farkas.

Inductive levels := Point (z : R) | Range (low high : option R).
Definition after (low : option R) (z : R) : Prop :=
  match low with Some a => a <= z | None => True end.
Definition before (high : option R) (z : R) : Prop :=
  match high with Some b => z <= b | None => True end.
Definition among (l : levels) (x : R) : Prop :=
  match l with Point z => x = z | Range low high => after low x /\ before high x end.

(** f x + slant x is at least `least`, and within `room` of it only at these levels. *)
Record support := Support { slant : R; least : R; room : R; near : levels }.
Definition supports (f : R -> R) (s : support) : Prop := forall x,
  least s <= f x + slant s * x /\ (f x + slant s * x <= least s + room s -> among (near s) x).

Record minorant := Minorant { force : list R; floor : R; implied : list linear_fact }.
Definition join (m k : minorant) :=
  Minorant (add (force m) (force k)) (floor m + floor k) (implied m ++ implied k).
Definition nothing := Minorant [] 0 [].

(** Under the constraints cs, F v + force . v is at least the floor. Within `gap` of it, the facts
    hold. *)
Definition under n cs (gap : R) (F : list R -> R) (m : minorant) : Prop :=
  forall v, length v = n -> each (satisfied v) cs ->
  floor m <= F v + dot (force m) v /\
  (F v + dot (force m) v <= floor m + gap -> each (satisfied v) (implied m)).

Section Minorants.
Context {n : nat} {cs : list linear_fact} {gap : R}.

Lemma under_same F G m : (forall v, length v = n -> F v = G v) -> under n cs gap F m ->
  under n cs gap G m.
Proof. intros E U v L. rewrite <- (E v L). now apply U. Qed.

Lemma under_nothing : under n cs gap (fun _ => 0) nothing.
Proof. intros v _ _. simpl. split; [lra|easy]. Qed.

Lemma under_plus {F G m k} :
  under n cs gap F m -> under n cs gap G k -> under n cs gap (fun v => F v + G v) (join m k).
Proof.
  intros U V v L C. destruct (U v L C) as [A A'], (V v L C) as [B B']. simpl.
  rewrite dot_add, each_app. split; [lra|]. split; [apply A'|apply B']; lra.
Qed.

Definition facts_of (row : list R) (l : levels) : list linear_fact :=
  match l with
  | Point z => [Fact exactly row z]
  | Range low high =>
    match low with Some a => [Fact at_least row a] | None => [] end ++
    match high with Some b => [Fact at_least (scale (-1) row) (- b)] | None => [] end
  end.
Lemma facts_of_satisfied v row l : among l (dot row v) -> each (satisfied v) (facts_of row l).
Proof.
  destruct l as [z|[a|] [b|]]; simpl; unfold satisfied; simpl; rewrite ?dot_scale; intuition lra.
Qed.

Definition total (f : R -> R) (rows : list (R * list R)) (v : list R) : R :=
  sum (fun '(p, row) => p * f (dot row v)) rows.

(** Each row picks a support by its place. One of weight 0 picks none. *)
Fixpoint of_rows (ss : list support) (rows : list (R * list R)) (picks : list N) : minorant :=
  match rows with
  | [] => nothing
  | (p, row) :: rest =>
    join match nth_error ss (N.to_nat (hd 0%N picks)) with
         | Some s => Minorant (scale (p * slant s) row) (p * least s) (facts_of row (near s))
         | None => nothing
         end (of_rows ss rest (tl picks))
  end.
Fixpoint weights_fit (ss : list support) (rows : list (R * list R)) (picks : list N) : Prop :=
  match rows with
  | [] => True
  | (p, _) :: rest =>
    match nth_error ss (N.to_nat (hd 0%N picks)) with
    | Some s => 0 < p /\ gap <= p * room s
    | None => p = 0
    end /\ weights_fit ss rest (tl picks)
  end.

Lemma under_total {f ss} (S : each (supports f) ss) rows : forall picks,
  weights_fit ss rows picks -> under n cs gap (total f rows) (of_rows ss rows picks).
Proof.
  induction rows as [|[p row] rows IH]; intros picks; [intros _; apply under_nothing|].
  intros [W K%IH]. refine (under_plus (F := fun v => p * f (dot row v)) _ K).
  destruct (nth_error ss _) as [s|] eqn:E; intros v _ _; simpl; [|split; [subst; lra|easy]].
  destruct (proj1 (each_in _ _) S s (nth_error_In _ _ E) (dot row v)) as [A B]. rewrite dot_scale.
  split; [nra|]. intros H. apply facts_of_satisfied, B, (Rmult_le_reg_l p); lra.
Qed.

Definition sample_rows : list atom -> list (R * list R) := map (fun a => (mass a, row_of a)).
Lemma risk_is_total f D v : total f (sample_rows D) v = risk f D v.
Proof.
  unfold total, sample_rows. rewrite sum_map. apply sum_same. intros a _.
  now rewrite margin_is_level.
Qed.
Lemma under_risk {f ss} (S : each (supports f) ss) D picks : weights_fit ss (sample_rows D) picks ->
  under n cs gap (risk f D) (of_rows ss (sample_rows D) picks).
Proof.
  intros W. refine (under_same _ _ _ _ (under_total S _ _ W)). intros v _. apply risk_is_total.
Qed.

Definition unit_rows (d : nat) : list (R * list R) := map (fun j => (1, unit j)) (seq 0 d).
Lemma penalty_is_total f d v : (d <= length v)%nat -> total f (unit_rows d) v = penalty f d v.
Proof.
  unfold total, unit_rows, penalty. rewrite sum_map.
  rewrite (sum_same _ (fun j => f (entry j v))) by (intros; rewrite dot_unit; ring).
  revert v. induction d as [|d IH]; intros [|x v] Long; simpl in *; try easy.
  rewrite <- seq_shift, sum_map, <- IH by lia. reflexivity.
Qed.
Lemma under_penalty {f ss} (S : each (supports f) ss) d picks :
  Nat.min d n = d /\ weights_fit ss (unit_rows d) picks ->
  under n cs gap (penalty f d) (of_rows ss (unit_rows d) picks).
Proof.
  intros [D W]. refine (under_same _ _ _ _ (under_total S _ _ W)). intros v L.
  apply penalty_is_total. lia.
Qed.

(** A constraint with a multiplier holds with equality where there is no gap. *)
Fixpoint of_constraints (fs : list linear_fact) (multipliers : list (option R)) : minorant :=
  match fs with
  | [] => nothing
  | c :: rest =>
    join match hd None multipliers with
         | Some mu => Minorant (scale mu (normal c)) (mu * level c)
             [Fact exactly (normal c) (level c)]
         | None => Minorant [] 0 [c]
         end (of_constraints rest (tl multipliers))
  end.
Fixpoint multipliers_fit (fs : list linear_fact) (multipliers : list (option R)) : Prop :=
  match fs with
  | [] => True
  | c :: rest =>
    match hd None multipliers, sense_of c with
    | None, _ | _, exactly => True
    | Some mu, _ => 0 < mu /\ gap <= 0
    end /\ multipliers_fit rest (tl multipliers)
  end.

Lemma with_constraints {F m} (U : under n cs gap F m) multipliers :
  multipliers_fit cs multipliers -> under n cs gap F (join m (of_constraints cs multipliers)).
Proof.
  intros M. apply (under_same (fun v => F v + 0)); [intros; ring|]. apply (under_plus U).
  enough (K : forall fs, incl fs cs -> forall ms, multipliers_fit fs ms ->
          under n cs gap (fun _ => 0) (of_constraints fs ms)) by now apply K.
  clear. induction fs as [|c fs IH]; intros I ms; [intros _; apply under_nothing|].
  apply incl_cons_inv in I as [I Rest]. intros [M K%(IH Rest)].
  apply (under_same (fun _ => 0 + 0)); [intros; ring|]. refine (under_plus (F := fun _ => 0) _ K).
  intros v _ C. apply (proj1 (each_in _ _) C) in I.
  destruct (hd None ms) as [mu|]; simpl; [|split; [lra|easy]].
  unfold satisfied in *. simpl. rewrite dot_scale. destruct (sense_of c); repeat split; intros; nra.
Qed.
End Minorants.

Theorem weak_duality n cs gap F m : under n cs gap F m -> agree n (force m) [] ->
  forall v, length v = n -> each (satisfied v) cs ->
  floor m <= F v /\ (F v <= floor m + gap -> each (satisfied v) (implied m)).
Proof.
  intros U A v L C. specialize (U v L C). subst n. rewrite (agree_dot _ _ _ A) in U. simpl in U.
  now rewrite Rplus_0_r in U.
Qed.
