lib_LTLIBRARIES = libkernel.la
libkernel_la_SOURCES = ../library/kernel.cpp
libkernel_la_CXXFLAGS = --offload-arch=gfx900

bin_PROGRAMS = app
app_SOURCES = ../library/main.cpp ../library/plain.c
app_LDADD = libkernel.la
