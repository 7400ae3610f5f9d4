"""The three rates, each beside what a float solver finds."""

from verifier import Claim, Comparison, Statement

from .setting import gradient_descent, halpern, proximal_point

SHORT = "0 < h <= 1"

descent = Claim(
    "gradient-descent",
    "One step of gradient descent",
    Statement("optimum == 1/(4*h + 2)", SHORT, problem=gradient_descent(1)),
    place="Drori and Teboulle 2014",
    says=f"""Let a convex function have a gradient with the Lipschitz constant 1. After one step
    of the size `{SHORT}`, its value is at worst `1/(4*h + 2)` above its minimum.""",
    remark="For the Lipschitz constant `L`, the step size is `h/L` and the bound is `L/(4*h + 2)`.",
    comparisons=[
        Comparison(
            gradient_descent(steps),
            {"h": "1/2"},
            title=f"Gradient descent, `N == {steps}`",
            optimum=f"1/({4 * steps}*h + 2)",
            given=SHORT,
            over=[{"h": "1/10"}, {"h": 1}],
            controls=[{"h": "19/10"}],
        )
        for steps in (1, 3)
    ],
)

long_step = Claim(
    "gradient-descent/long-step",
    "The same rate for every step size below 2",
    Statement(
        "optimum == 1/(4*h + 2)",
        "0 < h < 2",
        problem=gradient_descent(1),
        counterexample={"h": "7/4"},
    ),
    expected="refuted",
    weight="substance",
    place="Beyond Drori and Teboulle 2014",
    says="The rate `1/(4*h + 2)` holds for all `0 < h < 2`.",
    instead="A long step overshoots on a quadratic, whose value after it is `(1 - h)^2/2`.",
)

proximal = Claim(
    "proximal-point",
    "The proximal point method",
    Statement("optimum == 1/(8*h)", "h > 0", problem=proximal_point(2)),
    place="Taylor, Hendrickx and Glineur 2017",
    says="""After `N == 2` proximal steps of any size `h > 0`, a convex function is at worst
    `1/(4*N*h)` above its minimum.""",
    comparisons=[
        Comparison(
            proximal_point(steps),
            {"h": 3},
            title=f"Proximal point, `N == {steps}`",
            optimum=f"1/({4 * steps}*h)",
            given="h > 0",
            over=[{"h": "1/10"}, {"h": 10}],
        )
        for steps in (2, 4)
    ],
)

anchored = Claim(
    "halpern",
    "Halpern's iteration",
    [Statement(f"optimum == 4/{steps + 1}^2", problem=halpern(steps)) for steps in (1, 2, 3)],
    place="Lieder 2021",
    says="""For a nonexpansive operator and `N` from 1 to 3, the squared distance between the last
    iterate and its image is at worst `4/(N + 1)^2`.""",
    comparisons=[
        Comparison(halpern(steps), title=f"Halpern, `N == {steps}`", optimum=f"4/{steps + 1}^2")
        for steps in (2, 5)
    ],
)
