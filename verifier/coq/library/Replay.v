(** All that an exported proof uses, but for Coq-Interval. *)
From Coq Require Import Lra.
From Coq Require Export NArith.
From Verifier Require Export Vectors Formulas Cells Convex Losses.
From Verifier Require Export Farkas Duality Minimizers Guarantees.
From Verifier Require Export Pieces Curvature Slopes Escape Existence Interpolation Arguments.
From Verifier Require Export Definitions.

(** Having a minimizer or an optimum, and being unbounded or infeasible, exclude or imply each
    other. *)
Ltac by_state P known := generalize (states P) known; clear; tauto.

(** The problem's linear constraints are the listed ones. *)
Ltac entrywise :=
  repeat lazymatch goal with
  | |- for_entries _ _ => hnf
  | |- forall _ : R, _ => let x := fresh "x" in intros x; also_over x
  end;
  let H := fresh in intros H; learn H; settle.

(** Past the first point, t is past each of the cuts. *)
Ltac beyond cuts :=
  let t := fresh "t" in let H := fresh in intros t H; also_over t;
  let rec go l :=
    lazymatch l with
    | ?c :: ?rest => let K := fresh in assert (K : c < t)
      by (refine (Rle_lt_trans _ _ _ _ H); settle); learn K; go rest
    | _ => settle
    end in
  go cuts.

Ltac by_its_arguments :=
  lazymatch goal with
  | |- ?x <= ?x => apply Rle_refl
  | |- _ <= Rmax _ _ => first [apply Rmax_r | refine (Rle_trans _ _ _ _ (Rmax_l _ _));
    by_its_arguments]
  | |- Rmin _ _ <= _ => first [apply Rmin_r | refine (Rle_trans _ _ _ (Rmin_l _ _) _);
    by_its_arguments]
  | |- _ <= Rabs _ => first [apply Rle_abs | rewrite <- Rabs_Ropp; apply Rle_abs]
  end.

Ltac same_term := first [reflexivity | cbv beta; rewrite Ropp_involutive; reflexivity].
