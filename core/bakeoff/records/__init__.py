"""The journal of a study, and the MLflow and Optuna records made from it."""
