foreach(name convert objects job plot visibility)
  latjit_command_test(files_${name} ${name}_test.py)
endforeach()
