# dvc.yaml reads this file, and own_files.py writes it.
own_file_checks: []
