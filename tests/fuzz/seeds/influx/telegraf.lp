# DML
CREATE DATABASE telegraf
cpu,cpu=cpu0,host=n1 usage_idle=90.5,time_user=12 1709294400000000000
cpu,cpu=cpu-total,host=n1 usage_idle=70 1709294400000000000
> ipmi_sensor,server=n1,name=pwr_consumption,entity_id=7.1,unit=watts value=240 1709294400
ipmi_sensor,host=n1,name=inlet_temp,unit=degrees_c value=21 1709294400
lustre2,jobid=7,name=OST0 jobstats_read_bytes=4096u
my\ pdu,out\=let=a\,b,cluster=c on=t,node="x \"y\" \\",w=-1.5e2,n=3i 1709294400000
