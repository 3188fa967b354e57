// The page of `compare-networks`.
import { showComparison } from "compare/comparison.js";

showComparison();
