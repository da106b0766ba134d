"""Quinlan's weather table (1986), and its version with numbers (1993)."""

import pandas as pd

DAYS = pd.DataFrame(
    [
        ("sunny", "hot", 85, "high", 85, False, "no"),
        ("sunny", "hot", 80, "high", 90, True, "no"),
        ("overcast", "hot", 83, "high", 86, False, "yes"),
        ("rainy", "mild", 70, "high", 96, False, "yes"),
        ("rainy", "cool", 68, "normal", 80, False, "yes"),
        ("rainy", "cool", 65, "normal", 70, True, "no"),
        ("overcast", "cool", 64, "normal", 65, True, "yes"),
        ("sunny", "mild", 72, "high", 95, False, "no"),
        ("sunny", "cool", 69, "normal", 70, False, "yes"),
        ("rainy", "mild", 75, "normal", 80, False, "yes"),
        ("sunny", "mild", 75, "normal", 70, True, "yes"),
        ("overcast", "mild", 72, "high", 90, True, "yes"),
        ("overcast", "hot", 81, "normal", 75, False, "yes"),
        ("rainy", "mild", 71, "high", 91, True, "no"),
    ],
    columns=["outlook", "temperature", "degrees", "humidity", "percent", "windy", "play"],
)
PLAY = DAYS["play"]
WEATHER = DAYS[["outlook", "temperature", "humidity", "windy"]]
NUMERIC_WEATHER = WEATHER.assign(temperature=DAYS["degrees"], humidity=DAYS["percent"])
