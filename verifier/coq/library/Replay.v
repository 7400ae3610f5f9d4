(** All that an exported proof uses, but for Coq-Interval. *)
From Coq Require Export Lra.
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

(** * The score of a given predictor

    The certificate places each level between two breakpoints. A loss's formula may compare other
    numbers, so linear arithmetic settles its kinks. *)

Ltac has_no_kink t :=
  lazymatch t with
  | context [Rmax _ _] => fail | context [Rmin _ _] => fail | context [Rabs _] => fail
  | context [Rle_dec _ _] => fail | context [Rlt_dec _ _] => fail
  | _ => idtac
  end.

Ltac shown := first [lra | settle].

(** Each goal that this leaves knows H : a <= b, or H : b <= a. *)
Ltac in_order a b H :=
  has_no_kink a; has_no_kink b;
  first [assert (H : a <= b) by shown | assert (H : b <= a) by shown
        | destruct (Rle_dec a b) as [H|H]; [|apply Rnot_le_lt, Rlt_le in H]].

Ltac on_one_side P := try (exfalso; first [lra | assert P by settle; tauto
                                               | assert (~ P) by settle; tauto]).

Ltac past_a_kink :=
  let H := fresh "_kink" in
  match goal with
  | |- context [Rmax ?a ?b] =>
    in_order a b H; first [rewrite (Rmax_right a b H) | rewrite (Rmax_left a b H)]
  | |- context [Rmin ?a ?b] =>
    in_order a b H; first [rewrite (Rmin_left a b H) | rewrite (Rmin_right a b H)]
  | |- context [Rabs ?a] =>
    in_order 0 a H; first [rewrite (Rabs_pos_eq a H) | rewrite (Rabs_left1 a H)]
  | |- context [Rle_dec ?a ?b] =>
    has_no_kink a; has_no_kink b; destruct (Rle_dec a b) as [H|H]; on_one_side (a <= b)
  | |- context [Rlt_dec ?a ?b] =>
    has_no_kink a; has_no_kink b; destruct (Rlt_dec a b) as [H|H]; on_one_side (a < b)
  end.

(** This is a search, so its failure says nothing against the certificate. *)
Ltac by_kinks :=
  lazymatch goal with |- ?G => let G := unfolded G in change G end;
  first [settle | solve [repeat past_a_kink; first [settle | nra]]
        | fail 1 "not covered: the replay could not follow a score through the loss's kinks"].

(** H gives a term's value. It replaces one row only, since two terms may agree on the cell. *)
Ltac for_one_row H :=
  match goal with
  | |- context C [total ?f [(?p, ?row)] ?V] =>
    let E := constr:(one_term f p row V H ltac:(settle)) in
    let P := constr:(fun u : R => ltac:(let G := context C [u] in exact G)) in
    refine (eq_ind_r P _ E); cbv beta
  end.
