TRUSTED = "pаypal.com"
