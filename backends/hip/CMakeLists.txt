qn_leave_out(hip "it is not written")
