! write_step opens a dataspace on each of its 2,000 calls and never closes it; write_mesh closes its
! own. With an argument the two take turns, which needs HDF5's free lists off: through those,
! write_step would get the blocks that write_mesh allocated.
module output
  use hdf5
  implicit none
contains
  subroutine write_mesh()
    integer(hid_t) :: space
    integer :: status
    call h5screate_simple_f(1, [10_hsize_t], space, status)
    call h5sclose_f(space, status)
  end subroutine

  subroutine write_step()
    integer(hid_t) :: space
    integer :: status
    call h5screate_simple_f(1, [10_hsize_t], space, status) ! @leak
  end subroutine
end module

program model
  use, intrinsic :: iso_c_binding, only: c_int
  use output
  implicit none
  interface
    integer(c_int) function limit_free_lists(a, b, c, d, e, f) bind(c, name="H5set_free_list_limits")
      import c_int
      integer(c_int), value :: a, b, c, d, e, f
    end function
  end interface
  integer :: status, step
  call h5open_f(status)
  if (command_argument_count() > 0) status = limit_free_lists(0, 0, 0, 0, 0, 0)
  do step = 1, 2000
    if (step == 1 .or. command_argument_count() > 0) call write_mesh()
    call write_step()
  end do
end program
