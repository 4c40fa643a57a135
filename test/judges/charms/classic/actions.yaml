report: { description: Say what hookenv returns. }
