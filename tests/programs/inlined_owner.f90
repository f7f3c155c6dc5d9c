! An allocation in a subroutine that the compiler inlines into another one.
! Right answer: the stack names store::write_attribute, inlined into
! store::append_value, each with its line. No frame pairs a name with another's line.
module store
  private
  public :: append_value
  real(8), allocatable, public :: attribute(:)
contains
  subroutine write_attribute(n)
    integer, intent(in) :: n

    if (allocated(attribute)) deallocate(attribute)
    allocate(attribute(n)) ! @allocate
    attribute(1) = n
  end subroutine

  subroutine append_value(n)
    integer, intent(in) :: n

    if (n < 1) return
    call write_attribute(n) ! @call
    attribute(2) = 2
  end subroutine
end module

program model
  use store
  call append_value(10000 + command_argument_count())
  if (attribute(2) < 0) stop 1
  deallocate(attribute)
end program
