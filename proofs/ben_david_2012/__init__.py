"""Ben-David, Loker, Srebro and Sridharan, ICML 2012."""
