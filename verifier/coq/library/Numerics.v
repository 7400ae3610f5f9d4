(** Enclosures of exp, ln and sqrt, by Coq-Interval. Only theorems that import this file rest on
    its machine arithmetic. *)
From Coq Require Import Lra.
From Interval Require Import Tactic.
From Verifier Require Import Definitions Formulas Cells Convex Losses Slopes.

Lemma max_by_abs a b : Rmax a b = (a + b + Rabs (a - b)) / 2.
Proof. by_cases; lra. Qed.
Lemma min_by_abs a b : Rmin a b = (a + b - Rabs (a - b)) / 2.
Proof. by_cases; lra. Qed.

Ltac by_intervals bits := interval with (i_prec bits).

(** Proves comparisons of constants. *)
Ltac numerically bits :=
  lazymatch goal with |- ?G => let H := unfolded G in change H end;
  let rec go :=
    first [settle |
    lazymatch goal with
    | |- _ <= ?x <= _ => rewrite ?max_by_abs, ?min_by_abs; interval with (i_prec bits)
    | |- _ /\ _ => split; go
    | _ => rewrite ?max_by_abs, ?min_by_abs; interval with (i_prec bits)
    end] in
  go.

(** Gives the cell two ends for each exp, ln and sqrt in the goal that has them. *)
Ltac enclose_numerically bits :=
  lazymatch goal with |- ?G => let H := unfolded G in change H end;
  let attempt t :=
    lazymatch goal with
    | _ : enclosures ?l |- _ => lazymatch l with context [(_, t)] => fail | _ => idtac end
    | _ => idtac
    end;
    let E := fresh in let H := fresh in
    eassert (E : t = _) by (rewrite ?max_by_abs, ?min_by_abs; reflexivity);
    lazymatch type of E with _ = ?u => interval_intro u with (i_prec bits) as H end;
    try rewrite <- E in H; enclose H; clear E H in
  repeat match goal with
  | |- context [ln ?x] => attempt (ln x)
  | |- context [exp ?x] => attempt (exp x)
  | |- context [sqrt ?x] => attempt (sqrt x)
  end.

Ltac of_constants ::= first [settle | enclose_numerically 80%positive; settle].

(** An inequality for each margin in an interval, by bisection. *)
Ltac bisect bits :=
  let z := fresh "z" in intros z ?;
  lazymatch goal with |- ?G => let H := unfolded G in change H end;
  interval with (i_bisect z, i_autodiff z, i_depth 100, i_prec bits).

Ltac in_the_tail bits :=
  let direct := let z := fresh "z" in intros z; cbv beta; intros ?; numerically bits in
  hnf; lazymatch goal with
  | |- _ /\ _ => split; [for_any_margin; nonnegative|split; [settle|direct]]
  | _ => direct
  end.
