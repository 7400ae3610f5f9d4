"""Python values, sympy expressions, arrays and files, as the kernel's trees and tables."""
