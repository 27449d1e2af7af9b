"""Locators that are trained for one network. PyTorch is imported only when one is trained or loaded."""
