qn_leave_out(opencl "it is not written")
