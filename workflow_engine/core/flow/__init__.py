"""How tokens move: along flows, through joins, and after an event, an error or an attempt's outcome."""
