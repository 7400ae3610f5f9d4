(** The words in which every theorem is stated. No other file needs to be read. *)
From Coq Require Export Reals List.
Export ListNotations.
Open Scope R_scope.

(** * Lists and bounds *)

Fixpoint each {A} (P : A -> Prop) (l : list A) : Prop :=
  match l with [] => True | x :: rest => P x /\ each P rest end.
Fixpoint sum {A} (f : A -> R) (l : list A) : R :=
  match l with [] => 0 | x :: rest => f x + sum f rest end.

(** A vector is a list. Entries past its end count as 0. *)
Fixpoint dot (u v : list R) : R :=
  match u, v with a :: u', b :: v' => a * b + dot u' v' | _, _ => 0 end.
Definition entry (j : nat) (v : list R) : R := nth j v 0.

Definition is_supremum (E : R -> Prop) (s : R) : Prop :=
  (forall x, E x -> x <= s) /\ forall b, (forall x, E x -> x <= b) -> s <= b.
Definition is_infimum (E : R -> Prop) (s : R) : Prop :=
  (forall x, E x -> s <= x) /\ forall b, (forall x, E x -> b <= x) -> b <= s.

(** * Losses *)

Definition convex (phi : R -> R) : Prop := forall x y t, 0 <= t <= 1 ->
  phi (t * x + (1 - t) * y) <= t * phi x + (1 - t) * phi y.
Definition bounded_below (phi : R -> R) : Prop := exists m, forall z, m <= phi z.
(** It has a negative derivative at 0. *)
Definition calibrated (phi : R -> R) : Prop :=
  exists s, derivable_pt_lim phi 0 s /\ s < 0.
Definition huber (u knee : R) : R := u ^ 2 - Rmax 0 (Rabs u - knee) ^ 2.

(** * Programs *)

Record program := Minimize {
  variables : nat; objective : list R -> R; constraints : list R -> Prop }.
Definition unconstrained (v : list R) : Prop := True.

(** A matrix is the list of its rows. *)
Definition semidefinite (M : list (list R)) : Prop :=
  forall u, length u = length M -> 0 <= dot u (map (dot u) M).

Definition feasible P v : Prop := length v = variables P /\ constraints P v.
Definition minimizer P v : Prop :=
  feasible P v /\ forall u, feasible P u -> objective P v <= objective P u.
Definition is_optimum P : R -> Prop :=
  is_infimum (fun x => exists v, feasible P v /\ x = objective P v).

Definition has_minimizer P : Prop := exists v, minimizer P v.
Definition at_most_one_minimizer P : Prop :=
  forall u v, minimizer P u -> minimizer P v -> u = v.
Definition has_optimum P : Prop := exists x, is_optimum P x.
Definition unbounded P : Prop := forall b, exists v, feasible P v /\ objective P v < b.
Definition infeasible P : Prop := forall v, ~ feasible P v.

(** * Finite samples *)

Record atom := Atom { point : list R; label : R; mass : R }.
Definition no_atoms : list atom := [].
Definition mean (D : list atom) (f : atom -> R) : R := sum (fun a => mass a * f a) D.
Definition distribution (d : nat) (D : list atom) : Prop :=
  each (fun a => length (point a) = d /\ (label a = 1 \/ label a = -1) /\ 0 <= mass a) D
  /\ sum mass D = 1.

(** A predictor lists the d weights w and then, if there is a bias, w0. *)
Inductive bias := with_bias | without_bias.
Definition entries (b : bias) (d : nat) : nat :=
  match b with with_bias => S d | without_bias => d end.
Definition margin (v : list R) (a : atom) : R := label a * dot (point a ++ [1]) v.

Definition risk (phi : R -> R) D v : R := mean D (fun a => phi (margin v a)).
Definition penalty (f : R -> R) (d : nat) (v : list R) : R := sum f (firstn d v).
(** A margin of 0 is an error. *)
Definition error D v : R := mean D (fun a => if Rle_dec (margin v a) 0 then 1 else 0).
Definition margin_error D v : R :=
  mean D (fun a => if Rlt_dec (margin v a) 1 then 1 else 0).

Definition errors P D (e : R) : Prop := exists v, minimizer P v /\ e = error D v.
Definition is_best_error P D : R -> Prop := is_infimum (errors P D).
Definition is_worst_error P D : R -> Prop := is_supremum (errors P D).

(** * The error guarantee *)

(** D is in the unit ball, and a predictor of norm at most B has margin error at most nu. *)
Definition admissible b d (nu B : R) D : Prop :=
  distribution d D /\ each (fun a => dot (point a) (point a) <= 1) D /\
  exists r, length r = entries b d /\
    dot (firstn d r) (firstn d r) <= B * B /\ margin_error D r <= nu.

(** EG(phi, nu, B): the supremum of the errors of the phi-risk's minimizers, over
    admissible finite samples in any dimension. It is 0 if none has a minimizer. *)
Definition is_guarantee b (phi : R -> R) (nu B : R) : R -> Prop :=
  is_supremum (fun e => e = 0 \/ exists d D, admissible b d nu B D /\
    errors (Minimize (entries b d) (risk phi D) unconstrained) D e).
