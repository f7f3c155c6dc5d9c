! The Fortran binding from doc/events.md.
program bindings
  use iso_c_binding
  interface
    subroutine livegrind_event_begin(name) bind(c)
      character :: name(*)
    end subroutine
    subroutine livegrind_event_end(name) bind(c)
      character :: name(*)
    end subroutine
  end interface
  call livegrind_event_begin("solve" // c_null_char)
  call livegrind_event_end("solve" // c_null_char)
end program
