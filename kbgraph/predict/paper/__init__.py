"""The predictor of Tong et al."""
