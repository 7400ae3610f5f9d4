"""The search for proofs about one problem. Nothing here is trusted: the kernel checks it all."""
