(** The tactics that replay a certificate's cells. They search nothing: each quotes its goal,
    and computes. The context holds one [on_cell], and at most one [enclosures]. Their names
    begin with an underscore, as no parameter's does. *)
From Verifier Require Import Definitions Formulas.

Definition enclosures : list (R * R * R) -> Prop :=
  each (fun '(low, x, high) => low <= x <= high).

Global Strategy expand [value holds related].
Global Strategy 1000 [IZR Rmax Rmin Rabs Rminus Rdiv pow Rle Rge Rgt exp ln sqrt not].

Ltac unfolded term :=
  eval cbv -[Rplus Rminus Ropp Rmult Rdiv Rinv IZR pow Rmax Rmin Rabs Rle_dec Rlt_dec
             Rlt Rle Rge Rgt exp ln sqrt not] in term.

Ltac position x l :=
  lazymatch l with
  | x :: _ => uconstr:(O)
  | _ :: ?rest => let j := position x rest in uconstr:(S j)
  end.

Ltac quoted xs us term :=
  let rec go t :=
    lazymatch t with
    | IZR ?z => uconstr:(Integer z)
    | ?a * ?b => let a := go a in let b := go b in uconstr:(Times a b)
    | ?a + ?b => let a := go a in let b := go b in uconstr:(Plus a b)
    | ?a / ?b => let a := go a in let b := go b in uconstr:(Over a b)
    | ?a - ?b => let a := go a in let b := go b in uconstr:(Minus a b)
    | - ?a => let a := go a in uconstr:(Opposite a)
    | / ?a => let a := go a in uconstr:(Inverse a)
    | ?a ^ ?k => let a := go a in uconstr:(Power a k)
    | Rmax ?a ?b => let a := go a in let b := go b in uconstr:(Greater a b)
    | Rmin ?a ?b => let a := go a in let b := go b in uconstr:(Lesser a b)
    | Rabs ?a => let a := go a in uconstr:(Magnitude a)
    | if Rle_dec ?a ?b then ?x else ?y =>
      let a := go a in let b := go b in let x := go x in let y := go y in uconstr:(IfAtMost a b x y)
    | if Rlt_dec ?a ?b then ?x else ?y =>
      let a := go a in let b := go b in let x := go x in let y := go y in uconstr:(IfBelow a b x y)
    | _ =>
      match O with
      | _ => let j := position t us in uconstr:(Enclosed j)
      | _ => let j := position t xs in uconstr:(Named j)
      | _ => fail 1 "nothing is known of" t
      end
    end in
  go term.

Ltac quoted_formula xs us statement :=
  let compared r a b := let a := quoted xs us a in let b :=
    quoted xs us b in uconstr:(Compare r a b) in
  let rec go P :=
    lazymatch P with
    | ?A /\ ?B => let f := go A in let g := go B in uconstr:(Both f g)
    | ?A \/ ?B => let f := go A in let g := go B in uconstr:(Either f g)
    | ?a <= ?b => compared AtMost a b
    | ?a < ?b => compared Below a b
    | ?a >= ?b => compared AtLeast a b
    | ?a > ?b => compared Above a b
    | @eq nat ?m ?n => uconstr:(SameCount m n)
    | ?a = ?b => compared Equal a b
    | True => uconstr:(Truth)
    | False => uconstr:(Falsity)
    | ~ ?A => let f := go A in uconstr:(Not f)
    | ?A -> ?B => let f := go A in let g := go B in uconstr:(Implies f g)
    end in
  let P := unfolded statement in let f := go P in constr:(f).

Ltac enclosed_values l :=
  lazymatch l with
  | [] => constr:(@nil R)
  | (_, ?x, _) :: ?rest => let us := enclosed_values rest in constr:(x :: us)
  end.
Ltac quoted_ranges xs l :=
  lazymatch l with
  | [] => constr:(@nil (expression * expression))
  | (?low, _, ?high) :: ?rest =>
    let a := quoted xs (@nil R) low in let b := quoted xs (@nil R) high in
    let ranges := quoted_ranges xs rest in constr:((a, b) :: ranges)
  end.

Ltac computed C xs us facts ranges f U :=
  match O with
  | _ => let yes := constr:(eq_refl true <: settles facts ranges f = true) in
         let proof := constr:(settled xs us facts ranges f C U yes) in exact_no_check proof
  | _ => fail 1 "this does not follow from the certificate's cell"
  end.

(** Proves a formula in the cell's values. *)
Ltac by_the_cell :=
  lazymatch goal with
  | C : on_cell ?xs ?facts |- ?G =>
    let finish U l :=
      let l := unfolded l in let us := enclosed_values l in let ranges := quoted_ranges xs l in
      let f := quoted_formula xs us G in
      computed C xs us facts ranges f U in
    lazymatch goal with
    | U : enclosures ?l |- _ => finish U l
    | _ => finish I (@nil (R * R * R))
    end
  end.

(** Exponentials.v redefines it, for formulas with exp and ln. *)
Ltac settle := by_the_cell.

(** Begins with the whole space of these values. *)
Ltac range_over xs :=
  repeat match goal with C : on_cell _ _ |- _ => clear C end;
  let C := fresh "_cell" in assert (C : on_cell xs []) by exact I.

Ltac also_over x :=
  lazymatch goal with
  | C : on_cell ?xs ?facts |- _ =>
    let more := eval cbv [app] in (xs ++ [x]) in change (on_cell more facts) in C
  end.

(** Adds the comparisons that H proves to the cell. *)
Ltac learn H :=
  lazymatch goal with
  | C : on_cell ?xs ?facts |- _ =>
    let P := type of H in let f := quoted_formula xs (@nil R) P in
    let D := fresh "_cell" in
    assert (D : on_cell xs (f :: facts)) by exact_no_check (conj H C); clear C
  end.

(** H puts some value between two ends. *)
Ltac enclose H :=
  lazymatch type of H with
  | ?low <= ?x <= ?high =>
    let V := fresh "_ends" in
    lazymatch goal with
    | U : enclosures ?l |- _ =>
      assert (V : enclosures ((low, x, high) :: l)) by exact (conj H U); clear U
    | _ => assert (V : enclosures [(low, x, high)]) by exact (conj H I)
    end
  end.

(** Two goals: where the comparison is false, and where it is true. *)
Ltac split_on comparison :=
  lazymatch goal with
  | C : on_cell ?xs ?facts |- _ =>
    let f := quoted_formula xs (@nil R) comparison in
    refine (by_split xs facts f _ C _ _); clear C; intros C
  end.

Ltac outside given := exfalso; revert given; settle.

Ltac empty_by terms :=
  lazymatch goal with
  | C : on_cell ?xs ?facts |- _ =>
    let rec go l :=
      lazymatch l with
      | [] => uconstr:(@nil expression)
      | ?t :: ?rest => let t := quoted xs (@nil R) t in let rest := go rest in uconstr:(t :: rest)
      end in
    let ts := go terms in let ts := constr:(ts) in
    exfalso; refine (sign_certificate xs ts _);
    computed C xs (@nil R) facts (@nil (expression * expression)) (absurdity ts) I
  end.
