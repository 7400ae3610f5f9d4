(** Linear algebra on lists. *)
From Coq Require Import Lra Lia.
From Verifier Require Import Definitions.

Fixpoint some {A} (P : A -> Prop) (l : list A) : Prop :=
  match l with [] => False | x :: rest => P x \/ some P rest end.
Lemma each_in {A} (P : A -> Prop) l : each P l <-> forall x, In x l -> P x.
Proof.
  induction l as [|y l IH]; simpl; [easy|]. rewrite IH. split; [intros [? ?] x [<-|]|]; auto.
Qed.
Lemma some_in {A} (P : A -> Prop) l : some P l -> exists x, In x l /\ P x.
Proof. induction l as [|y l IH]; [easy|]. intros [H|(x & ? & ?)%IH]; simpl; eauto. Qed.
Lemma each_app {A} (P : A -> Prop) l m : each P (l ++ m) <-> each P l /\ each P m.
Proof. induction l; simpl; tauto. Qed.

Lemma sum_at_most {A} (f g : A -> R) l : each (fun x => f x <= g x) l -> sum f l <= sum g l.
Proof. induction l as [|x l IH]; simpl; [lra|]. intros [? ?%IH]. lra. Qed.
Lemma sum_same {A} (f g : A -> R) l : (forall x, In x l -> f x = g x) -> sum f l = sum g l.
Proof. induction l as [|x l IH]; simpl; intros H; [easy|]. rewrite H, IH; auto. Qed.
Lemma sum_map {A B} (f : B -> R) (g : A -> B) l : sum f (map g l) = sum (fun x => f (g x)) l.
Proof. induction l; simpl; congruence. Qed.

Definition scale (c : R) : list R -> list R := map (Rmult c).
Fixpoint add (u v : list R) : list R :=
  match u, v with [], _ => v | _, [] => u | a :: u', b :: v' => a + b :: add u' v' end.
Definition unit (j : nat) : list R := repeat 0 j ++ [1].
(** The first n entries are equal. *)
Fixpoint agree (n : nat) (u v : list R) : Prop :=
  match n with O => True | S n' => hd 0 u = hd 0 v /\ agree n' (tl u) (tl v) end.

Lemma dot_commutes u : forall v, dot u v = dot v u.
Proof. induction u as [|a u IH]; intros [|b v]; simpl; rewrite ?IH; ring. Qed.
Lemma dot_nil u : dot u [] = 0.
Proof. now destruct u. Qed.
Lemma dot_scale c u : forall v, dot (scale c u) v = c * dot u v.
Proof. induction u as [|a u IH]; intros [|b v]; simpl; rewrite ?IH; ring. Qed.
Lemma dot_add u : forall w v, dot (add u w) v = dot u v + dot w v.
Proof. induction u as [|a u IH]; intros [|c w] [|b v]; simpl; rewrite ?IH; ring. Qed.
Lemma dot_unit j : forall v, dot (unit j) v = entry j v.
Proof. unfold unit, entry. induction j as [|j IH]; intros [|b v]; simpl; rewrite ?IH; ring. Qed.
Lemma dot_zeros n : forall v, dot (repeat 0 n) v = 0.
Proof. induction n as [|n IH]; intros [|b v]; simpl; rewrite ?IH; ring. Qed.
Lemma dot_app u w : forall v,
  dot (u ++ w) v = dot u (firstn (length u) v) + dot w (skipn (length u) v).
Proof. induction u as [|a u IH]; intros [|b v]; simpl; rewrite ?IH, ?dot_nil; ring. Qed.
Lemma agree_dot v : forall u w, agree (length v) u w -> dot u v = dot w v.
Proof.
  induction v as [|b v IH]; intros u w; [now rewrite !dot_nil|]. intros [H K%IH].
  destruct u, w; simpl in *; subst; lra.
Qed.

Lemma scale_length c u : length (scale c u) = length u.
Proof. apply map_length. Qed.
Lemma add_length u : forall v, length (add u v) = Nat.max (length u) (length v).
Proof. induction u as [|a u IH]; intros [|b v]; simpl; now rewrite ?IH. Qed.

Lemma dot_self u : 0 <= dot u u.
Proof. induction u; simpl; nra. Qed.
Lemma cauchy B u x : 0 <= B -> dot u u <= B * B -> dot x x <= 1 -> - B <= dot x u <= B.
Proof.
  assert (Young : forall c, 2 * c * dot x u <= dot u u + c * c * dot x x).
  { intros c. revert x. induction u as [|a u IH]; intros x.
    - pose proof (dot_self x). rewrite dot_nil. simpl. nra.
    - destruct x as [|b x]; [pose proof (dot_self (a :: u)); simpl in *; lra|].
      simpl. specialize (IH x). pose proof (Rle_0_sqr (a - c * b)). unfold Rsqr in *. lra. }
  intros [HB|<-] U X.
  2: { specialize (Young (dot x u)). set (d := dot x u) in *. assert (d * d <= 0) by nra. nra. }
  pose proof (Young B). pose proof (Young (- B)).
  assert (B * B * dot x x <= B * B * 1) by (apply Rmult_le_compat_l; nra).
  split; apply (Rmult_le_reg_l (2 * B)); lra.
Qed.

Fixpoint for_entries (n : nat) (P : list R -> Prop) : Prop :=
  match n with O => P [] | S n' => forall x, for_entries n' (fun v => P (x :: v)) end.
Lemma by_entries n : forall P, for_entries n P -> forall v, length v = n -> P v.
Proof.
  induction n as [|n IH]; intros P H [|x v]; try easy. intros [= L]. exact (IH _ (H x) v L).
Qed.

Definition row_of (a : atom) : list R := scale (label a) (point a ++ [1]).
Lemma margin_is_level v a : margin v a = dot (row_of a) v.
Proof. unfold row_of. now rewrite dot_scale. Qed.
Lemma margin_scale c v a : margin (scale c v) a = c * margin v a.
Proof. now rewrite !margin_is_level, !(dot_commutes (row_of a)), dot_scale. Qed.
Lemma margin_add u v a : margin (add u v) a = margin u a + margin v a.
Proof. now rewrite !margin_is_level, !(dot_commutes (row_of a)), dot_add. Qed.
