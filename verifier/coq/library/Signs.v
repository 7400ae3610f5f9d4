(** A cell lists polynomials with their possible signs. Dividing by them gives the signs of others.
    *)
From Coq Require Import QArith Qreals Lra Lia Bool.
From Verifier Require Import Definitions Polynomials.

Record signs := Signs { negative : bool; zero : bool; positive : bool }.
Definition allows (s : signs) (x : R) : Prop :=
  (x < 0 /\ negative s = true) \/ (x = 0 /\ zero s = true) \/ (0 < x /\ positive s = true).

Definition any_sign := Signs true true true.
Lemma any_sign_allows x : allows any_sign x.
Proof. unfold allows. simpl. destruct (Rtotal_order x 0) as [|[|]]; auto. Qed.

Definition meet s t :=
  Signs (negative s && negative t) (zero s && zero t) (positive s && positive t).
Lemma meet_allows s t x : allows s x -> allows t x -> allows (meet s t) x.
Proof.
  unfold allows. simpl. intros [[? ->]|[[? ->]|[? ->]]] [[? ->]|[[? ->]|[? ->]]]; auto; lra.
Qed.

Definition signs_times s t :=
  Signs (negative s && positive t || positive s && negative t) (zero s || zero t)
        (negative s && negative t || positive s && positive t).
Lemma signs_times_allows s t x y : allows s x -> allows t y -> allows (signs_times s t) (x * y).
Proof.
  unfold allows. simpl. intros [[? ->]|[[? ->]|[? ->]]] [[? ->]|[[? ->]|[? ->]]];
    simpl; rewrite ?orb_true_r;
    first [left; split; [nra|easy] | right; left; split; [nra|easy] | right; right; split;
      [nra|easy]].
Qed.

Definition signs_squared s := Signs false (zero s) (negative s || positive s).
Lemma signs_squared_allows s x : allows s x -> allows (signs_squared s) (x * x).
Proof.
  unfold allows. simpl. intros [[? ->]|[[? ->]|[? ->]]]; rewrite ?orb_true_r; right;
    [right|left|right]; (split; [nra|easy]).
Qed.

Fixpoint signs_power s (k : nat) : signs :=
  match k with
  | O => Signs false false true
  | 1%nat => s
  | S (S k') => signs_times (signs_squared s) (signs_power s k')
  end.
Lemma signs_power_allows s x : allows s x -> forall k, allows (signs_power s k) (x ^ k).
Proof.
  intros H. fix IH 1. intros [|[|k]]; simpl.
  - right. right. split; [lra|easy].
  - now rewrite Rmult_1_r.
  - rewrite <- Rmult_assoc. apply signs_times_allows; [now apply signs_squared_allows|apply IH].
Qed.

Definition signs_of_rational (q : Q) := Signs (Qnum q <? 0)%Z (Qnum q =? 0)%Z (0 <? Qnum q)%Z.
Lemma signs_of_rational_allows q : allows (signs_of_rational q) (Q2R q).
Proof.
  destruct q as [n d]. assert (0 < / IZR (Zpos d)) by now apply Rinv_0_lt_compat, IZR_lt.
  unfold allows, Q2R. simpl. destruct n as [|n|n]; [right; left|right; right|left]; split; try easy.
  - ring.
  - assert (0 < IZR (Zpos n)) by now apply IZR_lt. nra.
  - assert (IZR (Zneg n) < 0) by now apply IZR_lt. nra.
Qed.

(** Without a cell, only a constant times a square has a sign. *)
Definition signs_alone (p : polynomial) : signs :=
  match p with
  | [] => Signs false true false
  | [([], c)] => signs_of_rational c
  | (_, c) :: _ =>
    let r := square_root p in
    match poly_minus p (times_term ([], c) (poly_times r r)) with
    | [] => signs_times (signs_of_rational c) (signs_squared any_sign)
    | _ => any_sign
    end
  end.
Lemma signs_alone_allows xs p : allows (signs_alone p) (poly_at xs p).
Proof.
  assert (Square : forall c r, allows
    match poly_minus p (times_term ([], c) (poly_times r r)) with
    | [] => signs_times (signs_of_rational c) (signs_squared any_sign) | _ => any_sign end
    (poly_at xs p)).
  { intros c r. destruct (poly_minus _ _) eqn:E; [|apply any_sign_allows].
    apply (f_equal (poly_at xs)) in E. rewrite poly_minus_at, times_term_at, poly_times_at in E.
    replace (poly_at xs p) with (Q2R c * (poly_at xs r * poly_at xs r))
      by (change (poly_at xs []) with 0 in E; unfold term_at in E; simpl in E; lra).
    apply signs_times_allows; [apply signs_of_rational_allows|].
    apply signs_squared_allows, any_sign_allows. }
  destruct p as [|[[|k m] c] [|t p]]; try apply Square.
  - right. left. easy.
  - replace (poly_at xs _) with (Q2R c) by (unfold poly_at, term_at; simpl; ring).
    apply signs_of_rational_allows.
Qed.

(** * Cells *)

Definition cell := list (polynomial * signs).
Definition in_cell xs : cell -> Prop :=
  each (fun fact => allows (snd fact) (poly_at xs (fst fact))).

Fixpoint signs_by_factors (C : cell) (p : polynomial) : signs :=
  match p, C with
  | [] , _ | [([], _)], _ | _, [] => signs_alone p
  | _, (f, s) :: rest =>
    let (k, q) := multiplicity steps p f in signs_times (signs_power s k) (signs_by_factors rest q)
  end.
Lemma signs_by_factors_allows xs C : in_cell xs C ->
  forall p, allows (signs_by_factors C p) (poly_at xs p).
Proof.
  induction C as [|[f s] C IH]; intros H p.
  - destruct p as [|[[|] ?] [|]]; apply signs_alone_allows.
  - assert (allows (let (k, q) := multiplicity steps p f in
      signs_times (signs_power s k) (signs_by_factors C q)) (poly_at xs p)) as Step.
    { destruct (multiplicity steps p f) as [k q] eqn:M. rewrite (multiplicity_at xs _ _ _ _ _ M).
      apply signs_times_allows; [apply signs_power_allows, H|apply IH, H]. }
    destruct p as [|[[|] ?] [|]]; first [exact Step|apply signs_alone_allows].
Qed.

Definition vanishes (s : signs) : bool := negb (negative s || positive s).
Lemma vanishes_sound s x : allows s x -> vanishes s = true -> x = 0.
Proof. unfold vanishes. intros [[_ ->]|[[? _]|[_ ->]]]; rewrite ?orb_true_r; easy. Qed.

(** The same values on the cell, without multiples of the polynomials that vanish there. *)
Fixpoint reduced (C : cell) (p : polynomial) : polynomial :=
  match C with
  | [] => p
  | (f, s) :: rest => reduced rest (if vanishes s then remainder steps p f else p)
  end.
Lemma reduced_at xs C : in_cell xs C -> forall p, poly_at xs (reduced C p) = poly_at xs p.
Proof.
  induction C as [|[f s] C IH]; [easy|]. intros [H rest] p. cbn [reduced]. rewrite IH by easy.
  destruct (vanishes s) eqn:V; [|easy]. now apply remainder_at, (vanishes_sound s).
Qed.

Definition signs_of (C : cell) (p : polynomial) : signs :=
  if existsb (fun fact => vanishes (snd fact)) C
  then meet (signs_by_factors C p) (signs_by_factors C (reduced C p))
  else signs_by_factors C p.
Lemma signs_of_allows xs C p : in_cell xs C -> allows (signs_of C p) (poly_at xs p).
Proof.
  intros H. unfold signs_of. destruct (existsb _ C); [apply meet_allows|];
    [|rewrite <- (reduced_at xs C H)|]; now apply signs_by_factors_allows.
Qed.

Fixpoint factors (C : cell) (p : polynomial) : list polynomial :=
  match C with
  | [] => [p]
  | (f, _) :: rest => let (k, q) := multiplicity steps p f in repeat f k ++ factors rest q
  end.
Lemma factors_at xs C : forall p, poly_at xs (product (factors C p)) = poly_at xs p.
Proof.
  induction C as [|[f s] C IH]; intros p; cbn [factors].
  - rewrite product_cons, product_nil. ring.
  - destruct (multiplicity steps p f) as [k q] eqn:M.
    rewrite (multiplicity_at xs _ _ _ _ _ M), product_app, IH. f_equal. clear.
    induction k as [|k IH]; cbn [repeat pow]; now rewrite ?product_nil, ?product_cons, ?IH.
Qed.
