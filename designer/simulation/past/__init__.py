"""Shows one instance of a backtest: what happened, beside a simulation of what the draft would have done."""
