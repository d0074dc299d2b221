"""The positions of the conformance check, made from the rules and a fixed seed."""
