! Loops whose dependences an optimiser turns into counters, or drops; and their harmless likes.
module cases
  implicit none
  integer, target :: in(208), out(208)
  type :: counter
    integer :: count = 0
  contains
    procedure :: next
  end type
contains
  integer function next(self)
    class(counter), intent(inout) :: self
    self%count = self%count + 1
    next = self%count
  end function

  subroutine bump(count)
    integer, intent(inout) :: count
    count = count + 1
  end subroutine

  subroutine double(given, doubled)
    integer, intent(in) :: given
    integer, intent(out) :: doubled
    doubled = 2 * given
  end subroutine

  integer function ticket()
    integer, save :: n_tickets = 0
    n_tickets = n_tickets + 1
    ticket = n_tickets
  end function

  pure integer function square(given)
    integer, intent(in) :: given
    square = given * given
  end function

  subroutine by_an_argument(n)
    integer :: n, i, count
    count = 0
    do i = 1, n ! carries
      call bump(count)
      out(i) = count
    end do
  end subroutine

  subroutine as_scratch(n)
    integer :: n, i, scratch
    do i = 1, n ! carries
      call double(in(i), scratch)
      out(i) = scratch + 1
    end do
  end subroutine

  subroutine by_a_method(n)
    integer :: n, i
    type(counter) :: tally
    do i = 1, n ! carries
      out(i) = tally%next()
    end do
  end subroutine

  subroutine in_a_saved_variable(n)
    integer :: n, i
    do i = 1, n ! carries
      out(i) = ticket()
    end do
  end subroutine

  subroutine under_two_names(n)
    integer :: n, i
    associate(ahead => out(2:))
      do i = 1, n ! carries
        ahead(i) = out(i) + 1
      end do
    end associate
  end subroutine

  subroutine with_a_pure_function(n)
    integer :: n, i, third
    third = n / 3
    do i = 1, n ! needs
      out(i) = square(in(i)) + square(third)
    end do
  end subroutine

  subroutine with_a_flag(n)
    integer :: n, i
    logical :: is_found
    is_found = .false.
    do i = 1, n ! needs reduction(.or.:is_found)
      if (in(i) == 5) is_found = .true.
    end do
    if (is_found) out(1) = 1
  end subroutine
end module

program folded_away
  use cases
  integer, volatile :: n
  integer :: i
  n = 200
  in = [(mod(i * 37, 101), i = 1, 208)]
  call by_an_argument(n)
  call as_scratch(n)
  call by_a_method(n)
  call in_a_saved_variable(n)
  call under_two_names(n)
  call with_a_pure_function(n)
  call with_a_flag(n)
  print *, sum(out)
end program
