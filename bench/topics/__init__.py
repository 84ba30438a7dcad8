"""What is measured, a module for each topic. harness/comparison.py tells how to add one."""
