"""Plain data: distributions, named losses, results, and the files that hold them."""
