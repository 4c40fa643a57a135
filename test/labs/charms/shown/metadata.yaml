name: shown
summary: Says whatever it is told to, wherever a charm's words reach the dashboard.
provides:
  out: { interface: pipe }
requires:
  in: { interface: pipe }
