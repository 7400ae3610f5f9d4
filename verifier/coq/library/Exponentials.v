(** Exponentials and logarithms as further values of a cell. Both are told by [is_exp]. *)
From Coq Require Import Lra.
From Verifier Require Import Definitions Formulas Cells Losses.

Definition is_exp (a u : R) : Prop := exp a = u.

Lemma exponential a : exists u, is_exp a u /\ 0 < u /\ 1 + a <= u /\ (1 - a) * u <= 1.
Proof.
  exists (exp a). pose proof (exp_pos a). pose proof (exp_tangent 0 a) as T.
  pose proof (exp_tangent a 0) as U. rewrite exp_0 in *. repeat split; lra.
Qed.

Lemma logarithm u : 0 < u -> exists a, is_exp a u.
Proof. exists (ln u). now apply exp_ln. Qed.

Lemma logarithm_between {a u} : is_exp a u -> 1 - / u <= a <= u - 1.
Proof.
  intros <-. pose proof (exp_tangent 0 a) as T. pose proof (exp_tangent 0 (- a)) as U.
  rewrite exp_0, ?exp_Ropp in *. lra.
Qed.

Lemma exp_of_nothing : is_exp 0 1.
Proof. apply exp_0. Qed.

Lemma exp_of_more n {a u b v} :
  is_exp a u -> is_exp b v -> is_exp (IZR n * a + b) (powerRZ u n * v).
Proof.
  intros <- <-. unfold is_exp. rewrite exp_plus, powerRZ_Rpower by apply exp_pos.
  unfold Rpower. now rewrite ln_exp.
Qed.

Lemma exp_in_other_terms {a u} : is_exp a u -> forall b v, a = b /\ u = v -> is_exp b v.
Proof. now intros H b v [<- <-]. Qed.

(** An exponent is on the side of 0 on which its exponential is of 1. *)
Lemma sign_of_exponent {a u} : is_exp a u ->
  forall truth r, is truth (related r u 1) -> is truth (related r a 0).
Proof.
  intros <- truth r. rewrite <- exp_0.
  destruct (Rtotal_order a 0) as [L|[->|L]]; try pose proof (exp_increasing _ _ L);
    destruct truth, r; simpl; lra.
Qed.

Lemma exp_as {a u} : is_exp a u -> forall t, a = t -> exp t = u.
Proof. now intros H t <-. Qed.
Lemma ln_as {a u} : is_exp a u -> forall t, u = t -> ln t = a.
Proof. intros <- t <-. apply ln_exp. Qed.

(** By this convention of Coq's, the entropy - x * ln x is continuous at 0. *)
Lemma ln_of_no_more_than_0 t : t <= 0 -> ln t = 0.
Proof. intros H. unfold ln. destruct (Rlt_dec 0 t); [exfalso; lra|easy]. Qed.

Ltac is_plain t :=
  lazymatch t with context [exp _] => fail | context [ln _] => fail | _ => idtac end.

Ltac identical := first [ring | field; by_the_cell].

(** Each exp and ln in the goal gives way to the value that some hypothesis has for it. One whose
    argument is the same rational function goes before one that needs an equation of the cell. *)
Ltac without_functions :=
  lazymatch goal with |- ?G => let H := unfolded G in change H end;
  repeat match goal with
  | H : is_exp _ _ |- context [exp ?t] => is_plain t; rewrite (exp_as H t) by identical
  | H : is_exp _ _ |- context [ln ?t] => is_plain t; rewrite (ln_as H t) by identical
  | H : is_exp _ _ |- context [exp ?t] => is_plain t; rewrite (exp_as H t) by by_the_cell
  | H : is_exp _ _ |- context [ln ?t] => is_plain t; rewrite (ln_as H t) by by_the_cell
  | |- context [ln ?t] => is_plain t; rewrite (ln_of_no_more_than_0 t) by by_the_cell
  end.

Ltac settle ::=
  lazymatch goal with _ : is_exp _ _ |- _ => without_functions | _ => idtac end; by_the_cell.

(** For what the kernel has accepted, perhaps by dropping a term whose coefficient vanishes. *)
Ltac settle_with_logarithms :=
  first [settle | fail 1 "not covered: the replay could not follow a sum of logarithms"].
