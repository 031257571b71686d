<?xml version="1.0"?>
<!-- The Wilson flow, for the scales t0 and w0 and the topological susceptibility.
       latjit chroma -i flow.ini.xml, with the flags of docs/tutorials/ensemble.md -->
<chroma>
  <Param>
    <nrow>8 8 8 16</nrow>
    <InlineMeasurements>
      <elem>
        <Name>WILSON_FLOW</Name>
        <Param><version>1</version> <nstep>30</nstep> <wtime>1.2</wtime> <t_dir>3</t_dir></Param>
        <NamedObject><gauge_in>default_gauge_field</gauge_in> <gauge_out>flowed</gauge_out></NamedObject>
      </elem>
    </InlineMeasurements>
  </Param>
</chroma>
