(** From a dual point to a program's optimum, its minimizers and their errors. *)
From Coq Require Import Lra Lia Classical.
From Verifier Require Import Definitions Vectors Farkas Duality.

(** * Optima and errors exist where they should *)

Lemma supremum_exists (E : R -> Prop) x b :
  E x -> (forall y, E y -> y <= b) -> exists s, is_supremum E s.
Proof.
  intros X B. destruct (completeness E) as [s S]; [now exists b|now exists x|now exists s].
Qed.
Lemma infimum_exists (E : R -> Prop) x b :
  E x -> (forall y, E y -> b <= y) -> exists s, is_infimum E s.
Proof.
  intros X B. destruct (supremum_exists (fun a => forall y, E y -> a <= y) b x B)
    as (s & Above & Least); [auto|].
  exists s. split; [|exact Above]. intros y Y. apply Least. auto.
Qed.

Lemma error_is_bounded D v :
  - sum (fun a => Rabs (mass a)) D <= error D v <= sum (fun a => Rabs (mass a)) D.
Proof.
  unfold error, mean. induction D as [|a D IH]; simpl; [lra|]. unfold Rabs at 1 3.
  destruct (Rle_dec _ _), (Rcase_abs _); lra.
Qed.
Theorem best_error_exists {P} D : has_minimizer P -> exists e, is_best_error P D e.
Proof.
  intros [v M]. eapply (infimum_exists _ (error D v)); [now exists v|].
  intros y (u & _ & ->). apply error_is_bounded.
Qed.
Theorem worst_error_exists {P} D : has_minimizer P -> exists e, is_worst_error P D e.
Proof.
  intros [v M]. eapply (supremum_exists _ (error D v)); [now exists v|].
  intros y (u & _ & ->). apply error_is_bounded.
Qed.
Theorem optimum_exists {P} : has_minimizer P -> has_optimum P.
Proof.
  intros (v & F & M). apply (infimum_exists _ (objective P v) (objective P v)); [now exists v|].
  intros y (u & U & ->). auto.
Qed.

Lemma optimum_excludes_unbounded {P} : has_optimum P -> ~ unbounded P.
Proof.
  intros (x & Below & _) U. destruct (U x) as (v & F & L).
  specialize (Below _ (ex_intro _ v (conj F eq_refl))). lra.
Qed.
Lemma optimum_excludes_infeasible {P} : has_optimum P -> ~ infeasible P.
Proof.
  intros (x & _ & Greatest) I. assert (x + 1 <= x); [|lra]. apply Greatest. intros y (v & F%I & _).
  easy.
Qed.
Lemma unbounded_excludes_infeasible {P} : unbounded P -> ~ infeasible P.
Proof. intros U I. now destruct (U 0) as (v & F%I & _). Qed.

(** * Programs in n variables, of which the first are those of P *)

Definition extends P n (v V : list R) : Prop := length V = n /\ firstn (variables P) V = v.
Definition lowers P n (cs : list linear_fact) (F : list R -> R) : Prop := forall v, feasible P v ->
  exists V, extends P n v V /\ each (satisfied V) cs /\ F V <= objective P v.

Lemma as_posed P cs : for_entries (variables P) (fun v => constraints P v -> each (satisfied v) cs)
    ->
  lowers P (variables P) cs (objective P).
Proof.
  intros H v [L C]. exists v. repeat split; [easy|now rewrite <- L, firstn_all| |lra].
  exact (by_entries _ _ H v L C).
Qed.
Lemma without_constraints P : lowers P (variables P) [] (objective P).
Proof. intros v [L _]. exists v. repeat split; [easy|now rewrite <- L, firstn_all|lra]. Qed.

Definition is_confined P n (facts : list linear_fact) v : Prop :=
  exists V, extends P n v V /\ each (satisfied V) facts.
Definition dual_bound P n (value gap : R) facts : Prop := forall v, feasible P v ->
  value <= objective P v /\ (objective P v <= value + gap -> is_confined P n facts v).

Lemma from_minorant {P n cs F gap m} : lowers P n cs F -> under n cs gap F m -> forall value,
  agree n (force m) [] /\ value = floor m -> dual_bound P n value gap (implied m).
Proof.
  intros L U value [A ->] v (V & E & C & B)%L.
  destruct (weak_duality _ _ _ _ _ U A V (proj1 E) C) as [Low Near].
  split; [lra|]. intros H. exists V. split; [easy|]. apply Near. lra.
Qed.

Theorem stationarity {P n value facts} : dual_bound P n value 0 facts ->
  forall u, feasible P u /\ objective P u <= value -> minimizer P u.
Proof. intros B u [F U]. split; [easy|]. intros v [? _]%B. lra. Qed.

Definition confines P n facts : Prop := forall v, minimizer P v -> is_confined P n facts v.

(** A feasible point within the gap encloses the optimum, and confines the minimizers. *)
Theorem confinement {P n value gap facts} : dual_bound P n value gap facts ->
  forall u, feasible P u /\ objective P u <= value + gap ->
  (forall x, is_optimum P x -> value <= x <= value + gap) /\ confines P n facts.
Proof.
  intros B u [F U]. split.
  - intros x [Below Greatest]. split.
    + apply Greatest. intros y (v & V%B & ->). apply V.
    + specialize (Below _ (ex_intro _ u (conj F eq_refl))). lra.
  - intros v [V M]. apply (B v V). specialize (M u F). lra.
Qed.

Lemma infeasibility {P n cs F} :
  lowers P n cs F -> forall ms, shows n cs ms true [] 0 -> infeasible P.
Proof. intros L ms S v (V & [<- _] & C & _)%L. apply (farkas V) in S; [simpl in S; lra|easy]. Qed.

Lemma pinned {P n facts} : confines P n facts -> forall lower upper row z,
  brackets n facts lower upper row z z -> confines P n (facts ++ [Fact exactly row z]).
Proof.
  intros C lower upper row z B v (V & E & F)%C. exists V. split; [easy|]. apply each_app.
  repeat split; [easy|]. destruct E as [<- _]. apply (bracketed V) in B; [|easy]. unfold satisfied.
  simpl. lra.
Qed.

Lemma entry_of_first n : forall j V, (j < n)%nat -> entry j (firstn n V) = entry j V.
Proof.
  unfold entry. induction n as [|n IH]; intros [|j] [|x V] J; simpl; try easy. apply IH. lia.
Qed.

Lemma entry_between {P n facts} : confines P n facts -> forall j lower upper low high,
  Nat.min (S j) (variables P) = S j /\ brackets n facts lower upper (unit j) low high ->
  forall v, minimizer P v -> low <= entry j v <= high.
Proof.
  intros C j lower upper low high [J B] v (V & [<- <-] & F)%C.
  rewrite entry_of_first, <- dot_unit by lia. exact (bracketed _ _ _ _ _ _ _ F B).
Qed.

Definition is_only P (u : list R) : Prop := forall v, minimizer P v -> v = u.

Lemma only_minimizer {P n facts} : confines P n facts -> forall u sums,
  length u = variables P /\
  each (fun j => let '(lower, upper) := nth j sums ([], []) in
                 brackets n facts lower upper (unit j) (entry j u) (entry j u)) (seq 0
                     (variables P)) ->
  is_only P u.
Proof.
  intros C u sums [L B] v M. pose proof (proj1 (proj1 M)) as K.
  apply (nth_ext _ _ 0 0); [congruence|].
  intros j J. rewrite each_in in B. specialize (B j ltac:(apply in_seq; lia)).
  destruct (nth j sums _) as [lower upper]. apply Rle_antisym;
    now apply (entry_between C j lower upper (entry j u) (entry j u)); [split; [lia|]|].
Qed.
Lemma only_is_unique {P u} : is_only P u -> at_most_one_minimizer P.
Proof. intros O v w ->%O ->%O. reflexivity. Qed.
Lemma two_minimizers {P u v} : minimizer P u -> minimizer P v -> ~ agree (variables P) u v ->
  ~ at_most_one_minimizer P.
Proof.
  intros U V N O. apply N. rewrite (O u v U V). clear. revert v.
  induction (variables P); simpl; auto.
Qed.

(** * Errors *)

Definition all_err P D (from_above : bool) (bound : R) : Prop :=
  forall v, minimizer P v -> is_beyond from_above (error D v) bound.
Definition one_errs P D (from_above : bool) (bound : R) : Prop :=
  exists v, minimizer P v /\ is_beyond from_above (error D v) bound.

Lemma all_by_branches {P facts} : confines P (variables P) facts -> forall D from_above bound tree,
  bounds_error (variables P) D from_above bound facts tree -> all_err P D from_above bound.
Proof.
  intros C D from_above bound tree B v (V & [L <-] & F)%C. rewrite <- L in *. rewrite firstn_all.
  exact (error_bounded _ _ _ _ _ _ F B).
Qed.
Lemma all_by_the_only {P u} :
  is_only P u -> forall D e, error D u = e -> forall from_above, all_err P D from_above e.
Proof. intros O D e <- from_above v ->%O. destruct from_above; simpl; lra. Qed.
Lemma one_by_point {P u} : minimizer P u -> forall D from_above bound,
  is_beyond from_above (error D u) bound -> one_errs P D from_above bound.
Proof. intros M D from_above bound B. now exists u. Qed.
Lemma one_of_all {P D from_above bound} :
  has_minimizer P -> all_err P D from_above bound -> one_errs P D from_above bound.
Proof. intros [v M] A. exists v. auto. Qed.

Lemma best_error_between {P D low high} : all_err P D false low -> one_errs P D true high ->
  forall e, is_best_error P D e -> low <= e <= high.
Proof.
  intros A (v & M & H) e [Below Greatest]. split.
  - apply Greatest. intros x (u & U & ->). now apply A.
  - specialize (Below _ (ex_intro _ v (conj M eq_refl))). simpl in H. lra.
Qed.
Lemma worst_error_between {P D low high} : one_errs P D false low -> all_err P D true high ->
  forall e, is_worst_error P D e -> low <= e <= high.
Proof.
  intros (v & M & H) A e [Above Least]. split.
  - specialize (Above _ (ex_intro _ v (conj M eq_refl))). simpl in H. lra.
  - apply Least. intros x (u & U & ->). now apply A.
Qed.

(** * Rays *)

Definition along (start direction : list R) (t : R) : list R := add start (scale t direction).

(** From some point on, the ray is feasible and the objective falls at a steady rate. *)
Theorem recession P start direction first base rate : rate < 0 ->
  (forall t, first < t -> feasible P (along start direction t) /\
                          objective P (along start direction t) <= base + rate * t) ->
  unbounded P.
Proof.
  intros Falls H b. set (t := Rmax first ((b - base) / rate) + 1).
  pose proof (Rmax_l first ((b - base) / rate)). pose proof (Rmax_r first ((b - base) / rate)).
  assert ((b - base) / rate * rate = b - base) by (field; lra).
  destruct (H t) as [F O]; [unfold t; lra|]. eexists. split; [exact F|]. unfold t in *. nra.
Qed.

(** * In the forms that replays use *)

Lemma confinement_at {P n value facts u} : dual_bound P n value 0 facts ->
  feasible P u /\ objective P u <= value ->
  (forall x, is_optimum P x -> value <= x <= value) /\ confines P n facts.
Proof.
  intros B [F U]. destruct (confinement B u) as [O C]; [split; [easy|lra]|].
  split; [|exact C]. intros x H%O. lra.
Qed.

Lemma entry_of_the_only {P u} :
  is_only P u -> forall j v, minimizer P v -> entry j u <= entry j v <= entry j u.
Proof. intros O j v ->%O. lra. Qed.

Lemma opposite_between {low x high} : low <= - x <= high -> - high <= x <= - low.
Proof. lra. Qed.
Lemma as_a_maximum {P} : has_optimum P -> exists x, is_optimum P (- x).
Proof. intros [x O]. exists (- x). now rewrite Ropp_involutive. Qed.

Fixpoint some_entries (n : nat) (P : list R -> Prop) : Prop :=
  match n with O => P [] | S n' => exists x, some_entries n' (fun v => P (x :: v)) end.
Lemma listed_minimizer {P} : has_minimizer P -> some_entries (variables P) (minimizer P).
Proof.
  intros [v M]. rewrite <- (proj1 (proj1 M)). revert M. generalize (minimizer P).
  induction v as [|x v IH]; intros Q M; [exact M|]. exists x. now apply IH.
Qed.

Lemma states P : (has_minimizer P -> has_optimum P) /\ (has_optimum P -> ~ unbounded P) /\
  (has_optimum P -> ~ infeasible P) /\ (unbounded P -> ~ infeasible P).
Proof.
  repeat split; [apply optimum_exists|apply optimum_excludes_unbounded|
                 apply optimum_excludes_infeasible|apply unbounded_excludes_infeasible].
Qed.

Lemma by_extension P n cs F : for_entries (variables P) (fun v => constraints P v -> exists V,
  (length V = n /\ agree (variables P) V v /\ Nat.min (variables P) n = variables P) /\
  each (satisfied V) cs /\ F V <= objective P v) -> lowers P n cs F.
Proof.
  intros H v [L C]. destruct (by_entries _ _ H v L C) as (V & (N & A & Long) & Rest). exists V.
  repeat split; try easy. rewrite <- L, <- N in *. assert (K : (length v <= length V)%nat) by lia.
  clear - A K. revert V A K. induction v as [|x v IH]; intros [|y V]; simpl; try easy.
  intros [-> A] K. f_equal. apply IH; [easy|lia].
Qed.
Lemma one_term f p row V {x y} : f x = y -> dot row V = x -> total f [(p, row)] V = p * y.
Proof. intros <- <-. unfold total. simpl. ring. Qed.

Lemma confined_here {P facts v} :
  confines P (variables P) facts -> minimizer P v -> each (satisfied v) facts.
Proof. intros C (V & [L <-] & F)%C. now rewrite <- L, firstn_all. Qed.
