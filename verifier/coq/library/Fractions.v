(** Rational functions on a cell. A denominator is kept as its factors, none of which is 0 there. *)
From Coq Require Import QArith Lra Bool.
From Verifier Require Import Definitions Polynomials Signs.

Definition fraction := (polynomial * list polynomial)%type.
Definition is_defined xs (x : fraction) : Prop := poly_at xs (product (snd x)) <> 0.
Definition denotes xs (x : fraction) (r : R) : Prop :=
  is_defined xs x /\ r = poly_at xs (fst x) / poly_at xs (product (snd x)).

Lemma whole_denotes xs p : denotes xs (p, []) (poly_at xs p).
Proof. unfold denotes, is_defined. cbn [fst snd]. rewrite product_nil. split; [lra|field]. Qed.

Fixpoint cancelled (p : polynomial) (fs : list polynomial) : fraction :=
  match fs with
  | [] => (p, [])
  | f :: rest =>
    match quotient steps p f with
    | Some q => cancelled q rest
    | None => let (q, kept) := cancelled p rest in (q, f :: kept)
    end
  end.
Lemma cancelled_denotes xs fs : forall p r, denotes xs (p, fs) r -> denotes xs (cancelled p fs) r.
Proof.
  induction fs as [|f fs IH]; [easy|]. intros p r [N ->]. unfold is_defined in N.
  cbn [cancelled fst snd] in *. rewrite product_cons in *. apply Rmult_neq_0_reg in N as [Nf N].
  destruct (quotient steps p f) as [q|] eqn:E.
  - apply IH. split; [exact N|]. rewrite (quotient_at xs _ _ _ _ E). cbn [fst snd]. now field.
  - destruct (IH p _ (conj N eq_refl)) as [K V]. destruct (cancelled p fs) as [q kept].
    unfold denotes, is_defined in *. cbn [fst snd] in *. rewrite product_cons.
    split; [now apply Rmult_integral_contrapositive|].
    transitivity (poly_at xs p / poly_at xs (product fs) / poly_at xs f); [|rewrite V]; now field.
Qed.

Definition frac_opposite (x : fraction) : fraction := (poly_opposite (fst x), snd x).
Lemma frac_opposite_denotes xs x r : denotes xs x r -> denotes xs (frac_opposite x) (- r).
Proof. intros [N ->]. split; [exact N|]. simpl. rewrite poly_opposite_at. now field. Qed.

Definition frac_times (x y : fraction) := cancelled (poly_times (fst x) (fst y)) (snd x ++ snd y).
Lemma frac_times_denotes xs x y r s :
  denotes xs x r -> denotes xs y s -> denotes xs (frac_times x y) (r * s).
Proof.
  intros [N ->] [M ->]. apply cancelled_denotes. unfold denotes, is_defined in *. cbn [fst snd].
  rewrite product_app, poly_times_at. split; [now apply Rmult_integral_contrapositive|now field].
Qed.

(** y is first brought over the denominator of x, so that a shared factor is counted once. *)
Definition frac_plus (x y : fraction) : fraction :=
  let (q, more) := cancelled (poly_times (fst y) (product (snd x))) (snd y) in
  cancelled (poly_plus (poly_times (fst x) (product more)) q) (snd x ++ more).
Lemma frac_plus_denotes xs x y r s :
  denotes xs x r -> denotes xs y s -> denotes xs (frac_plus x y) (r + s).
Proof.
  destruct x as [p fs], y as [q gs]. intros [N ->] [M ->]. unfold is_defined, frac_plus in *.
  cbn [fst snd] in *.
  destruct (cancelled_denotes xs gs (poly_times q (product fs)) _ (conj M eq_refl)) as [K V].
  destruct (cancelled _ gs) as [t more]. apply cancelled_denotes. unfold denotes, is_defined in *.
  cbn [fst snd] in *. rewrite product_app, poly_plus_at, poly_times_at in *.
  split; [now apply Rmult_integral_contrapositive|].
  replace (poly_at xs t) with (poly_at xs t / poly_at xs (product more) * poly_at xs (product more))
    by now field.
  rewrite <- V. now field.
Qed.

Definition frac_minus x y := frac_plus x (frac_opposite y).
Lemma frac_minus_denotes xs x y r s :
  denotes xs x r -> denotes xs y s -> denotes xs (frac_minus x y) (r - s).
Proof. intros. now apply frac_plus_denotes, frac_opposite_denotes. Qed.

Definition times_signs_of C (s : signs) (fs : list polynomial) : signs :=
  match fs with [] => s | _ => signs_times s (signs_of C (product fs)) end.
Lemma times_signs_of_allows xs C s r fs : in_cell xs C -> allows s r ->
  allows (times_signs_of C s fs) (r * poly_at xs (product fs)).
Proof.
  intros H A. destruct fs; [now rewrite product_nil, Rmult_1_r|].
  now apply signs_times_allows, signs_of_allows.
Qed.

Definition frac_signs C (x : fraction) : signs := times_signs_of C (signs_of C (fst x)) (snd x).
Lemma frac_signs_allows xs C x r : in_cell xs C -> denotes xs x r -> allows (frac_signs C x) r.
Proof.
  intros H [N E]. pose proof
      (times_signs_of_allows xs C _ _ (snd x) H (signs_of_allows xs C (fst x) H)) as A.
  unfold is_defined in N. set (b := poly_at xs (product (snd x))) in *.
  replace (poly_at xs (fst x) * b) with (r * (b * b)) in A by (rewrite E; now field).
  assert (0 < b * b) by nra. clear E. generalize dependent (b * b). intros q A Q.
  destruct A as [[? ?]|[[? ?]|[? ?]]]; [left|right; left|right; right]; (split; [nra|assumption]).
Qed.

Definition frac_inverse C (x : fraction) : option fraction :=
  if zero (signs_of C (fst x)) then None
  else Some (cancelled (product (snd x)) (factors C (fst x))).
Lemma frac_inverse_denotes xs C x y r : in_cell xs C ->
  denotes xs x r -> frac_inverse C x = Some y -> denotes xs y (/ r).
Proof.
  intros H [N ->]. unfold frac_inverse. destruct (zero _) eqn:Z; [easy|]. intros [= <-].
  assert (poly_at xs (fst x) <> 0).
  { destruct (signs_of_allows xs C (fst x) H) as [[? _]|[[_ ?]|[? _]]]; [lra|congruence|lra]. }
  apply cancelled_denotes. unfold denotes, is_defined in *. cbn [fst snd]. rewrite factors_at.
  split; [easy|now field].
Qed.

(** The part of the cell on which x has one of the signs s. *)
Definition narrowed C (x : fraction) (s : signs) : cell :=
  match fst x with
  | [] | [([], _)] => C
  | p => (p, meet (signs_of C p) (times_signs_of C s (snd x))) :: C
  end.
Lemma narrowed_in_cell xs C x s r :
  in_cell xs C -> denotes xs x r -> allows s r -> in_cell xs (narrowed C x s).
Proof.
  intros H [N E] A.
  assert (in_cell xs ((fst x, meet (signs_of C (fst x)) (times_signs_of C s (snd x))) :: C)).
  { split; [|exact H]. apply meet_allows; [now apply signs_of_allows|]. cbn [fst].
    replace (poly_at xs (fst x)) with (r * poly_at xs (product (snd x))) by (rewrite E; now field).
    now apply times_signs_of_allows. }
  unfold narrowed. destruct (fst x) as [|[[|] ?] [|]]; assumption.
Qed.
