(** Polynomials with rational coefficients, as lists of terms in descending order.
    No theorem needs the order: a list out of order can only make a check fail. *)
From Coq Require Import QArith Qreals Lra.
From Verifier Require Import Definitions.

Definition monomial := list nat.
Definition term := (monomial * Q)%type.
Definition polynomial := list term.

Fixpoint monomial_at (xs : list R) (m : monomial) : R :=
  match m with [] => 1 | k :: rest => hd 0 xs ^ k * monomial_at (tl xs) rest end.
Definition term_at xs (t : term) : R := Q2R (snd t) * monomial_at xs (fst t).
Definition poly_at xs (p : polynomial) : R := sum (term_at xs) p.

(** A long fraction stays as it is, since its common divisor would cost more than all else. *)
Definition lowest (q : Q) : Q := if (Pos.size (Qden q) <? 128)%positive then Qred q else q.
Lemma Q2R_lowest q : Q2R (lowest q) = Q2R q.
Proof. unfold lowest. destruct (_ <? _)%positive; [apply Qeq_eqR, Qred_correct|easy]. Qed.

Definition rational_plus (x y : Q) : Q :=
  let '(_, (b, d)) := Pos.ggcd (Qden x) (Qden y) in
  lowest (Zpos d * Qnum x + Zpos b * Qnum y # d * Qden x).
Lemma Q2R_rational_plus x y : Q2R (rational_plus x y) = Q2R x + Q2R y.
Proof.
  unfold rational_plus. pose proof (Pos.ggcd_correct_divisors (Qden x) (Qden y)) as G.
  destruct (Pos.ggcd _ _) as [g [b d]], G as [B D]. rewrite Q2R_lowest, <- Q2R_plus. apply Qeq_eqR.
  unfold Qeq, Qplus. cbn [Qnum Qden]. rewrite B, D, !Pos2Z.inj_mul. ring.
Qed.

Definition is_zero (q : Q) : bool := (Qnum q =? 0)%Z.
Lemma is_zero_sound q : is_zero q = true -> Q2R q = 0.
Proof. unfold is_zero, Q2R. intros ->%Z.eqb_eq. ring. Qed.

(** * Arithmetic *)

Definition constant (c : Q) : polynomial := if is_zero c then [] else [([], c)].
Lemma constant_at xs z : poly_at xs (constant (inject_Z z)) = IZR z.
Proof.
  unfold constant, is_zero. simpl. destruct (Z.eqb_spec z 0) as [->|_]; [reflexivity|].
  unfold poly_at, term_at, Q2R. simpl. field.
Qed.

Definition variable (j : nat) : polynomial := [(repeat O j ++ [1%nat], 1%Q)].
Lemma variable_at j xs : poly_at xs (variable j) = nth j xs 0.
Proof.
  unfold poly_at, term_at, Q2R. simpl. revert xs.
  induction j as [|j IH]; intros [|x xs]; simpl; try field.
  - specialize (IH []). destruct j; simpl in *; lra.
  - rewrite <- IH. field.
Qed.

Fixpoint order (m n : monomial) : comparison :=
  match m, n with
  | [], [] => Eq | [], _ => Lt | _, [] => Gt
  | a :: m', b :: n' => match Nat.compare a b with Eq => order m' n' | other => other end
  end.
Lemma order_equal m : forall n, order m n = Eq -> m = n.
Proof.
  induction m as [|a m IH]; intros [|b n]; simpl; try easy.
  destruct (Nat.compare_spec a b) as [->| |]; try easy. intros ->%IH. reflexivity.
Qed.

Fixpoint poly_plus (p : polynomial) : polynomial -> polynomial :=
  match p with
  | [] => fun q => q
  | s :: p' => fix merge q :=
    match q with
    | [] => p
    | t :: q' =>
      match order (fst s) (fst t) with
      | Gt => s :: poly_plus p' q
      | Lt => t :: merge q'
      | Eq => let c := rational_plus (snd s) (snd t) in
              if is_zero c then poly_plus p' q' else (fst s, c) :: poly_plus p' q'
      end
    end
  end.
Lemma poly_plus_at xs p : forall q, poly_at xs (poly_plus p q) = poly_at xs p + poly_at xs q.
Proof.
  unfold poly_at. induction p as [|[m c] p IH]; intros q; [simpl; ring|].
  induction q as [|[n e] q IHq]; [simpl; ring|]. cbn -[lowest rational_plus] in *.
  destruct (order m n) eqn:O; cbn -[lowest rational_plus];
    [|rewrite IHq; ring|rewrite IH; simpl; ring].
  apply order_equal in O as <-. pose proof (Q2R_rational_plus c e) as S.
  destruct (is_zero _) eqn:Z; cbn -[lowest rational_plus]; rewrite IH; unfold term_at;
    cbn -[lowest rational_plus].
  - rewrite (is_zero_sound _ Z) in S. replace (Q2R c) with (- Q2R e) by lra. ring.
  - rewrite S. ring.
Qed.

Fixpoint monomial_times (m n : monomial) : monomial :=
  match m, n with
  | [], _ => n | _, [] => m | a :: m', b :: n' => (a + b)%nat :: monomial_times m' n'
  end.
Lemma monomial_times_at m : forall n xs,
  monomial_at xs (monomial_times m n) = monomial_at xs m * monomial_at xs n.
Proof. induction m as [|a m IH]; intros [|b n] xs; simpl; rewrite ?IH, ?pow_add; ring. Qed.

Definition times_term (s : term) : polynomial -> polynomial :=
  map (fun t => (monomial_times (fst s) (fst t), lowest (snd s * snd t))).
Lemma times_term_at xs s p : poly_at xs (times_term s p) = term_at xs s * poly_at xs p.
Proof.
  unfold poly_at, times_term. induction p as [|t p IH]; cbn -[lowest rational_plus]; [ring|].
  rewrite IH.
  unfold term_at. cbn -[lowest rational_plus]. rewrite Q2R_lowest, Q2R_mult, monomial_times_at.
  ring.
Qed.

Fixpoint poly_times (p q : polynomial) : polynomial :=
  match p with [] => [] | s :: p' => poly_plus (times_term s q) (poly_times p' q) end.
Lemma poly_times_at xs p q : poly_at xs (poly_times p q) = poly_at xs p * poly_at xs q.
Proof.
  induction p as [|s p IH]; simpl; rewrite ?poly_plus_at, ?times_term_at, ?IH;
    unfold poly_at; simpl; ring.
Qed.

Definition poly_opposite : polynomial -> polynomial := map (fun t => (fst t, Qopp (snd t))).
Lemma poly_opposite_at xs p : poly_at xs (poly_opposite p) = - poly_at xs p.
Proof.
  unfold poly_at. induction p as [|t p IH]; simpl; [ring|]. rewrite IH.
  unfold term_at. simpl. rewrite Q2R_opp. ring.
Qed.

Definition poly_minus p q := poly_plus p (poly_opposite q).
Lemma poly_minus_at xs p q : poly_at xs (poly_minus p q) = poly_at xs p - poly_at xs q.
Proof. unfold poly_minus. now rewrite poly_plus_at, poly_opposite_at. Qed.

Definition product : list polynomial -> polynomial :=
  fold_right poly_times (constant (inject_Z 1)).
Lemma product_nil xs : poly_at xs (product []) = 1.
Proof. apply constant_at. Qed.
Lemma product_cons xs p ps :
  poly_at xs (product (p :: ps)) = poly_at xs p * poly_at xs (product ps).
Proof. apply poly_times_at. Qed.
Lemma product_app xs ps qs :
  poly_at xs (product (ps ++ qs)) = poly_at xs (product ps) * poly_at xs (product qs).
Proof.
  induction ps as [|p ps IH]; cbn [app]; rewrite ?product_nil, ?product_cons, ?IH; ring.
Qed.

(** * Division. Each step subtracts a multiple of the divisor, so any guess at it is sound. *)

Fixpoint monomial_over (m n : monomial) : option monomial :=
  match m, n with
  | _, [] => Some m
  | [], _ => None
  | a :: m', b :: n' =>
    if (a <? b)%nat then None else
    match (a - b)%nat, monomial_over m' n' with
    | _, None => None | O, Some [] => Some [] | k, Some rest => Some (k :: rest)
    end
  end.
Definition term_over (s : term) (f : polynomial) : option term :=
  match f with
  | [] => None
  | t :: _ => option_map (fun m => (m, lowest (snd s / snd t))) (monomial_over (fst s) (fst t))
  end.

Definition steps : nat := 100 * 200.

Fixpoint quotient (fuel : nat) (p f : polynomial) : option polynomial :=
  match p, fuel with
  | [], _ => Some []
  | _, O => None
  | s :: _, S fuel' =>
    match term_over s f with
    | None => None
    | Some t => option_map (cons t) (quotient fuel' (poly_minus p (times_term t f)) f)
    end
  end.
Lemma quotient_at xs f fuel : forall p q,
  quotient fuel p f = Some q -> poly_at xs p = poly_at xs q * poly_at xs f.
Proof.
  induction fuel as [|fuel IH]; intros [|s p] q; cbn [quotient]; try easy;
    try (intros [= <-]; unfold poly_at; simpl; ring).
  destruct (term_over s f) as [t|]; [|easy].
  destruct (quotient fuel _ f) as [r|] eqn:E; [|easy]. intros [= <-].
  apply IH in E. rewrite poly_minus_at, times_term_at in E.
  change (poly_at xs (t :: r)) with (term_at xs t + poly_at xs r). lra.
Qed.

Fixpoint remainder (fuel : nat) (p f : polynomial) : polynomial :=
  match p, fuel with
  | s :: rest, S fuel' =>
    match term_over s f with
    | None => s :: remainder fuel' rest f
    | Some t => remainder fuel' (poly_minus p (times_term t f)) f
    end
  | _, _ => p
  end.
Lemma remainder_at xs f fuel : poly_at xs f = 0 ->
  forall p, poly_at xs (remainder fuel p f) = poly_at xs p.
Proof.
  intros Z. induction fuel as [|fuel IH]; intros [|s p]; cbn [remainder]; try easy.
  destruct (term_over s f) as [t|].
  - rewrite IH, poly_minus_at, times_term_at, Z. ring.
  - apply (f_equal (Rplus (term_at xs s))), IH.
Qed.

(** How often f divides p, and what is left. *)
Fixpoint multiplicity (fuel : nat) (p f : polynomial) : nat * polynomial :=
  match fuel, quotient steps p f with
  | S fuel', Some ((_ :: _) as q) => let (k, rest) := multiplicity fuel' q f in (S k, rest)
  | _, _ => (O, p)
  end.
Lemma multiplicity_at xs f fuel : forall p k rest,
  multiplicity fuel p f = (k, rest) -> poly_at xs p = poly_at xs f ^ k * poly_at xs rest.
Proof.
  induction fuel as [|fuel IH]; intros p k rest; cbn [multiplicity];
    [|destruct (quotient steps p f) as [[|t q]|] eqn:E]; try (intros [= <- <-]; simpl; ring).
  destruct (multiplicity fuel _ f) as [j r] eqn:M. intros [= <- <-].
  rewrite (quotient_at xs _ _ _ _ E), (IH _ _ _ M). simpl. ring.
Qed.

(** A guess at the square root of a polynomial whose leading coefficient is 1. *)
Fixpoint root_from (fuel : nat) (p root : polynomial) : polynomial :=
  match fuel, poly_minus p (poly_times root root) with
  | S fuel', s :: _ =>
    match term_over s (poly_plus root root) with
    | Some t => root_from fuel' p (poly_plus root [t])
    | None => root
    end
  | _, _ => root
  end.
Definition square_root (p : polynomial) : polynomial :=
  match p with
  | (m, c) :: _ =>
    if forallb Nat.even m
    then root_from (length p) (times_term ([], Qinv c) p) [(map Nat.div2 m, 1%Q)] else []
  | [] => []
  end.

(** Proofs need not count that high. *)
Global Opaque steps.
