"""Questions asked of a result: influence, outliers, predictions and the choice of model."""
