latjit_command_test(model model_test.py LEAKS)
latjit_command_test(model_files files_test.py LEAKS)
latjit_command_test(model_plot plot_test.py)
latjit_command_test(model_figures figures_test.py)
